package gresdeck.model.change.config;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.GeneratedHeader;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an admin should know of staged edits, whether Gresdeck rolls them out or the site's own tools do. */
final class EditCautions {
    private EditCautions() {}

    static List<String> ofExport(Cluster cluster, Draft draft) {
        List<String> gpuNodes = draft.gpuNodes();
        Occupancy holders = Occupancy.ofGpus(cluster, gpuNodes);
        return Stream.of(
                        holders.isEmpty()
                                ? List.<String>of()
                                : List.of("Just now, GPUs that change are held by " + holders.names() + "."),
                        ofTheFiles(draft, gpuNodes),
                        awaitedTypes(cluster, draft),
                        draft.edits().isEmpty() ? List.<String>of() : awaitedFeatures(cluster, draft.after()))
                .flatMap(List::stream)
                .toList();
    }

    static List<String> ofTheFiles(Draft draft, List<String> gpuNodes) {
        return Stream.of(
                        missingHalf(draft, gpuNodes),
                        staleNames(draft, gpuNodes),
                        undetectable(draft, gpuNodes),
                        detectionEnded(draft, gpuNodes),
                        partitionMoves(draft),
                        splitSwitches(draft),
                        generatedFiles(draft))
                .flatMap(List::stream)
                .toList();
    }

    static List<String> awaitedTypes(Cluster cluster, Draft draft) {
        List<String> sentences = new ArrayList<>();
        for (String type : lostTypes(draft)) {
            List<Job> waiting = cluster.jobs().stream()
                    .filter(job -> job.isPending() && (" " + job.gpuRequest()).contains(" " + type + ":"))
                    .toList();
            if (!waiting.isEmpty()) {
                sentences.add("No node would have " + type + " any more, which is awaited by "
                        + new Occupancy(waiting, false).names() + ".");
            }
        }
        return sentences;
    }

    static List<String> awaitedFeatures(Cluster cluster, Deployment files) {
        Map<String, NodeConfig> configs = files.nodes();
        Predicate<String> fromPlugin = PluginFeatures.of(cluster.config(), files.main());
        return FeaturePlanner.strandedJobs(
                cluster,
                node -> configs.containsKey(node.name())
                        ? Stream.concat(
                                        configs.get(node.name()).features().stream(),
                                        node.features().stream().filter(fromPlugin))
                                .toList()
                        : node.features());
    }

    private static List<String> splitSwitches(Draft draft) {
        Set<String> tops = topSwitches(draft.after().main());
        return tops.size() > Math.max(1, topSwitches(draft.before().main()).size())
                ? List.of("No switch would lie above " + Words.printable(Words.some(List.copyOf(tops), 8))
                        + ", so no job could have nodes of two of them.")
                : List.of();
    }

    private static Set<String> topSwitches(ConfigSet files) {
        List<ConfigLine> lines = files.linesOf(ConfigSet.TOPOLOGY);
        Set<String> tops = lines.stream()
                .filter(line -> line.opensWith("SwitchName"))
                .map(line -> line.get("SwitchName"))
                .collect(toCollection(TreeSet::new));
        lines.forEach(line -> Hostlist.expandOrEmpty(line.get("Switches")).forEach(tops::remove));
        return tops;
    }

    private static List<String> generatedFiles(Draft draft) {
        return draft.editedFiles().stream()
                .flatMap(edited -> draft
                        .before()
                        .main()
                        .file(edited.name())
                        .flatMap(file -> GeneratedHeader.overwriting(file, edited))
                        .map(header -> edited.name() + " seems to be generated (" + Words.quoted(header)
                                + "), so the tool's next run would take this edit back, perhaps under running jobs."
                                + " Make the change in that tool's source, for which --patch gives the diff.")
                        .stream())
                .toList();
    }

    private static List<String> missingHalf(Draft draft, List<String> gpuNodes) {
        return Stream.of(ConfigSet.SLURM, ConfigSet.GRES)
                .filter(part ->
                        !gpuNodes.isEmpty() && draft.after().variants().stream().noneMatch(files -> files.has(part)))
                .map(part -> "There is no " + part
                        + " here. Make the same change in the one that Slurm reads, or the nodes will be invalid.")
                .toList();
    }

    /** Such as gpu:a100 or shard. */
    private static Set<String> types(Deployment files, Collection<String> nodes) {
        Map<String, NodeConfig> configs = files.nodes();
        return nodes.stream()
                .flatMap(name -> Stream.ofNullable(configs.get(name)))
                .distinct()
                .flatMap(config -> config.gres().stream())
                .flatMap(item -> item.type() == null
                        ? Stream.of(item.name())
                        : Stream.of(item.name(), item.name() + ":" + item.type()))
                .collect(toCollection(TreeSet::new));
    }

    private static Set<String> lostTypes(Draft draft) {
        Set<String> nodes = draft.before().nodes().keySet();
        return without(types(draft.before(), nodes), types(draft.after(), nodes));
    }

    private static Set<String> without(Set<String> some, Set<String> others) {
        return some.stream().filter(one -> !others.contains(one)).collect(toCollection(TreeSet::new));
    }

    private static List<String> staleNames(Draft draft, List<String> gpuNodes) {
        Set<String> before = types(draft.before(), gpuNodes);
        Set<String> after = types(draft.after(), gpuNodes);
        Set<String> lost = lostTypes(draft);
        List<String> sentences = new ArrayList<>();
        for (String type : without(before, after)) {
            for (ConfigLine line : draft.after().main().slurmLines().stream()
                    .filter(one -> names(one, type))
                    .toList()) {
                String lacking = without(after, before).stream()
                        .filter(fresh -> !names(line, fresh))
                        .map(fresh -> "gres/" + fresh)
                        .collect(joining(", "));
                if (lost.contains(type)) {
                    sentences.add(line.place() + " still names gres/" + type
                            + ", which no node would have. Accounting, billing and limits need the new name too.");
                } else if (!lacking.isEmpty()) {
                    sentences.add(line.place() + " names gres/" + type + " but not " + lacking
                            + ". Accounting, billing and limits need the new name too.");
                }
            }
        }
        return sentences;
    }

    private static boolean names(ConfigLine line, String type) {
        return Pattern.compile("(?i)gres/" + Pattern.quote(type) + "(?![\\w.-])")
                .matcher(line.plain())
                .find();
    }

    private static List<String> detectionEnded(Draft draft, List<String> gpuNodes) {
        Map<String, NodeConfig> before = draft.before().nodes();
        Map<String, NodeConfig> after = draft.after().nodes();
        NodesByText sentences = new NodesByText();
        for (String name : draft.edits().stream().anyMatch(ConfigEdit::isByDevice) ? gpuNodes : List.<String>of()) {
            NodeConfig old = before.get(name);
            NodeConfig now = after.get(name);
            if (old != null
                    && now != null
                    && !old.autoDetect().isEmpty()
                    && now.autoDetect().isEmpty()) {
                List<String> detected = old.table().entries().stream()
                        .map(gpu -> gpu.files().get(0))
                        .toList();
                sentences.add(
                        name,
                        "AutoDetect is turned off there, since under it slurmd decides which card gets which type and Cores. gres.conf lists the GPUs as they are detected now, and must follow any change of cards. Slurm no longer records their use."
                                + (detected.equals(now.deviceFiles())
                                        ? ""
                                        : " IDX 0 onwards becomes " + String.join(", ", now.deviceFiles()) + "."
                                                + (draft.after().main().constrainsDevices()
                                                        ? ""
                                                        : " Without ConstrainDevices, jobs then use another card than the one allocated.")));
            }
        }
        return sentences.sentences();
    }

    private static List<String> undetectable(Draft draft, List<String> gpuNodes) {
        Map<String, NodeConfig> after = draft.after().nodes();
        List<String> detecting = gpuNodes.stream()
                .filter(name ->
                        after.containsKey(name) && !after.get(name).autoDetect().isEmpty())
                // Those types come from slurmd itself.
                .filter(name -> draft.edits().stream()
                        .noneMatch(edit -> edit instanceof ConfigEdit.SetDetected
                                && edit.nodes().contains(name)))
                .toList();
        return without(types(draft.after(), detecting), types(draft.before(), detecting)).stream()
                .filter(type -> type.startsWith("gpu:"))
                .map(type -> Hostlist.fold(detecting) + ": under AutoDetect, " + type.substring(4)
                        + " must be part of the name that slurmd detects, or the node is invalid. slurmd -G shows it.")
                .toList();
    }

    /** A NodeSet can make a feature decide which partitions a node is in. */
    private static List<String> partitionMoves(Draft draft) {
        Map<String, List<String>> before = Partitions.byNode(draft.before().main());
        Map<String, List<String>> after = Partitions.byNode(draft.after().main());
        NodesByText moves = new NodesByText();
        if (draft.edits(ConfigEdit.Features.class).isEmpty()
                && draft.edits(ConfigEdit.InstallScripts.class).isEmpty()) {
            return List.of();
        }
        onlyIn(before, after, (node, name) -> moves.add(node, "leaves the partition " + name + ", through a NodeSet."));
        onlyIn(after, before, (node, name) -> moves.add(node, "joins the partition " + name + ", through a NodeSet."));
        return moves.sentences();
    }

    private static void onlyIn(
            Map<String, List<String>> these, Map<String, List<String>> others, BiConsumer<String, String> action) {
        these.forEach((node, names) -> names.stream()
                .filter(name -> !others.getOrDefault(node, List.of()).contains(name))
                .forEach(name -> action.accept(node, name)));
    }
}
