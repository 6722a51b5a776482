package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.GresText;
import gresdeck.model.config.GresLine;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One change to the config. Making one checks its words, so nothing that Slurm would misread reaches a file. */
public interface ConfigEdit {
    /** Stands for the lack of a type. */
    String UNTYPED = "untyped";

    List<String> nodes();

    /** What it does, without the nodes. */
    String action();

    /** Whether it sets something on single GPUs, and so must know which device each IDX is. */
    default boolean isByDevice() {
        return (this instanceof SetType edit && !edit.gpus().isEmpty()) || this instanceof SetCores;
    }

    default String summary() {
        return action() + (nodes().isEmpty() ? "" : " on " + Hostlist.fold(nodes()));
    }

    record Features(List<String> nodes, List<String> add, List<String> remove) implements ConfigEdit {
        public Features {
            if (add.isEmpty() && remove.isEmpty()) {
                throw new BadInputException("Name a feature to add or to remove.");
            }
            add.forEach(Features::requireName);
            remove.forEach(feature -> requireWord("feature", feature, "[^\\s,\\p{Cntrl}]+", "no spaces or commas"));
            add.stream().filter(remove::contains).findFirst().ifPresent(feature -> {
                throw new BadInputException(
                        "The feature " + Words.quoted(feature) + " cannot be both added and removed.");
            });
        }

        static void requireName(String feature) {
            requireWord("feature", feature, "\\w[\\w.:+-]*", "letters, digits and _ . : + -");
        }

        public List<String> applyTo(List<String> features) {
            return Stream.concat(
                            features.stream().filter(feature -> !remove.contains(feature)),
                            add.stream().distinct().filter(feature -> !features.contains(feature)))
                    .toList();
        }

        @Override
        public String action() {
            return add.isEmpty()
                    ? "Remove the feature " + String.join(",", remove)
                    : "Add the feature " + String.join(",", add)
                            + (remove.isEmpty() ? "" : " and remove " + String.join(",", remove));
        }
    }

    record Rename(List<String> nodes, String from, String to) implements ConfigEdit {
        public Rename {
            requireType(to);
        }

        @Override
        public String action() {
            return "Rename the GPU type " + Words.printable(from) + " to " + to;
        }
    }

    /** Changes the GPUs with these IDX; all of them if none is given. */
    record SetType(List<String> nodes, List<Integer> gpus, String type) implements ConfigEdit {
        public SetType {
            requireType(type);
        }

        @Override
        public String action() {
            return "Set the type of " + which(gpus) + " to " + type;
        }
    }

    /** Empty cores remove the affinity. */
    record SetCores(List<String> nodes, List<Integer> gpus, String cores) implements ConfigEdit {
        public SetCores {
            cores = cores.isBlank() ? "" : Ranges.fold(Ranges.parse(cores));
        }

        @Override
        public String action() {
            return cores.isEmpty()
                    ? "Remove the Cores of " + which(gpus)
                    : "Set the Cores of " + which(gpus) + " to " + cores;
        }
    }

    /** For all of a node's GPUs, since slurmd wants the same flags throughout. */
    record SetFlags(List<String> nodes, List<String> flags) implements ConfigEdit {
        public SetFlags {
            flags.stream()
                    .filter(flag -> !GresLine.GPU_FLAGS.contains(flag))
                    .findFirst()
                    .ifPresent(flag -> {
                        throw new BadInputException("There is no GPU flag " + Words.quoted(flag) + ". There are: "
                                + String.join(", ", GresLine.GPU_FLAGS) + ".");
                    });
        }

        @Override
        public String action() {
            return flags.isEmpty() ? "Remove the GPUs' Flags" : "Set the GPUs' Flags to " + String.join(",", flags);
        }
    }

    enum Sharing {
        OFF,
        SHARD,
        MPS;

        public int usualCount() {
            return this == MPS ? 100 : 4;
        }
    }

    /** With {@code everyGpu}, MPS may use all of a node's GPUs at once and not only one. */
    record Share(List<String> nodes, Sharing kind, int perGpu, boolean everyGpu) implements ConfigEdit {
        public Share {
            if (kind != Sharing.OFF && (perGpu < 1 || perGpu > 1_000_000)) {
                throw new BadInputException("The number of shares for each GPU must be from 1 to 1000000.");
            }
        }

        /** An empty count stands for 100 MPS shares or 4 shards. */
        public static Share typed(List<String> nodes, Sharing kind, String count, boolean everyGpu) {
            return new Share(
                    nodes,
                    kind,
                    count.isBlank()
                            ? kind.usualCount()
                            : count.strip().matches("\\d{1,7}") ? Integer.parseInt(count.strip()) : 0,
                    everyGpu);
        }

        @Override
        public String action() {
            return kind == Sharing.OFF
                    ? "Turn GPU sharing off"
                    : "Offer " + Words.count(perGpu, kind == Sharing.MPS ? "MPS share" : "shard") + " a GPU";
        }
    }

    /** One GPU as the hardware shows it. The cores may be empty. */
    record Card(String file, String type, String cores) {
        public Card {
            requireType(type);
            requireWord("device file", file, "/dev/[\\w/.-]+(,/dev/[\\w/.-]+)*", "a path below /dev");
        }
    }

    /** Replaces the nodes' GPU lines. */
    record SetCards(List<String> nodes, List<Card> cards, List<String> flags) implements ConfigEdit {
        @Override
        public String action() {
            return "List the " + Words.count(cards.size(), "detected GPU");
        }
    }

    /** For AutoDetect: sets Gres= from the type of each GPU, and removes the gres.conf lines of the given device files. */
    record SetDetected(List<String> nodes, List<String> types, List<String> unlisted) implements ConfigEdit {
        public SetDetected {
            types.forEach(ConfigEdit::requireType);
        }

        @Override
        public String action() {
            return "Count the " + Words.count(types.size(), "detected GPU");
        }
    }

    /** Adds the job scripts, which serve all nodes, and gives these nodes the compute mode features. Without nodes, it keeps scripts that are there. */
    record InstallScripts(List<String> nodes, JobScripts scripts) implements ConfigEdit {
        @Override
        public String action() {
            return "Let jobs choose compute modes and MPS";
        }
    }

    /** Sets keys of a partition, or with no partition those of the cluster. */
    record SetSettings(String partition, Map<String, String> values) implements ConfigEdit {
        @Override
        public List<String> nodes() {
            return List.of();
        }

        public String line() {
            return values.entrySet().stream().map(Object::toString).collect(joining(" "));
        }

        @Override
        public String action() {
            return "Set " + line() + (partition.isEmpty() ? "" : " on partition " + Words.printable(partition));
        }
    }

    /** Gives each node the Weight of its weakest type, and lists its types in that order. */
    record Rank(List<String> nodes, List<String> weakestFirst, int lowestWeight) implements ConfigEdit {
        @Override
        public String action() {
            return "Hand out " + Words.printable(String.join(", then ", weakestFirst));
        }
    }

    /** Makes a node with two vendors' cards boot, and has the TaskProlog number them. Their order is empty if not known. */
    record MixVendors(List<String> nodes, List<String> filesInVendorOrder) implements ConfigEdit {
        public MixVendors {
            filesInVendorOrder.forEach(file -> requireWord("device file", file, "/dev/[\\w/.-]+", "a path below /dev"));
        }

        @Override
        public String action() {
            return "Give each vendor's cards their own numbers";
        }
    }

    /** Changes no file, but has the nodes take up what the files already say. */
    record Adopt(List<String> nodes) implements ConfigEdit {
        @Override
        public String action() {
            return "Apply the files as they are";
        }
    }

    /**
     * Changes no file, but makes whatever the files say and Slurm does not run with a part of this change.
     *
     * @param source where the files come from, in words; may be empty
     * @param leftOut the site's own scripts there that differ from the deployed ones
     */
    record AdoptAll(String source, List<String> leftOut) implements ConfigEdit {
        public AdoptAll(String source) {
            this(source, List.of());
        }

        @Override
        public List<String> nodes() {
            return List.of();
        }

        @Override
        public String action() {
            return source.isEmpty() ? "Apply all that the files say" : "Apply " + Words.printable(source);
        }
    }

    /** For a node, a partition, a switch or a block. */
    static void requireName(String what, String name) {
        requireWord(what, name, "\\w[\\w.-]*", "letters, digits and _ . -");
        if (name.matches("(?i)DEFAULT|ALL")) {
            throw new BadInputException(Words.quoted(name) + " is a reserved word, and cannot be a " + what + ".");
        }
    }

    private static String which(List<Integer> gpus) {
        return gpus.isEmpty() ? "all GPUs" : "IDX " + Ranges.fold(gpus);
    }

    private static void requireType(String type) {
        requireWord("type", type, "[A-Za-z0-9][\\w.-]*", "letters, digits and _ . -");
        if (GresText.count(type).isPresent()) {
            throw new BadInputException("Slurm would take the type " + Words.quoted(type)
                    + " for a count, as in --gres=gpu:" + type + ". Start it with a letter.");
        }
        if (type.equalsIgnoreCase("no_consume") || type.equals(UNTYPED)) {
            throw new BadInputException(Words.quoted(type) + " is a reserved word, and cannot be a type.");
        }
    }

    private static void requireWord(String what, String word, String form, String allowed) {
        int longest = 255;
        if (word.length() <= longest && word.matches(form)) {
            return;
        }
        String advice;
        if (word.length() > longest) {
            advice = "Use at most " + longest + " characters.";
        } else if (!word.isEmpty() && ("a" + word).matches(form)) {
            advice = "Its first character is the fault: start it with a letter or a digit.";
        } else {
            advice = "Use " + allowed + ".";
        }
        throw new BadInputException(
                Words.quoted(word) + " cannot be a " + what + ": Slurm would misread it. " + advice);
    }
}
