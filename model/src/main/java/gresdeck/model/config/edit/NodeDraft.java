package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one node's settings should become. Edits add up here, and only the sum is written. */
final class NodeDraft {
    /** A gres.conf line, or the part of one that a device has. It has no origin if it is new. */
    static final class Entry {
        final @Nullable GresLine origin;
        final String file;
        final Map<String, String> changes = new LinkedHashMap<>();

        Entry(@Nullable GresLine origin, String file) {
            this.origin = origin;
            this.file = file;
        }

        String get(String key) {
            return changes.getOrDefault(key, written(key));
        }

        private String written(String key) {
            return origin == null
                    ? ""
                    : key.equals("Cores") ? origin.cores() : origin.source().get(key);
        }

        void set(String key, String value) {
            if (value.equals(written(key))) {
                changes.remove(key);
            } else {
                changes.put(key, value);
            }
        }

        boolean is(String name) {
            return get("Name").equals(name);
        }

        boolean isShared() {
            return is("mps") || is("shard");
        }
    }

    /** Leaves room for the admin's own weights in between. */
    private static final int WEIGHT_STEP = 10;

    final NodeConfig config;
    final List<Entry> entries = new ArrayList<>();
    private final String name;
    private final List<Entry> gpus = new ArrayList<>();
    private final List<String> gres;
    private List<String> features;
    private @Nullable Integer weight;

    /** The GPUs in their detected order, once they have been listed in place of AutoDetect. */
    private List<Entry> pinned = List.of();

    NodeDraft(String name, NodeConfig config) {
        this.name = name;
        this.config = config;
        features = config.features();
        gres = new ArrayList<>(Words.items(config.get("Gres")));
        for (GresLine line : config.gresLines().stream().map(GresLine::new).toList()) {
            (line.name().equals("gpu") && !line.devices().isEmpty() ? line.devices() : List.of(""))
                    .forEach(file -> entries.add(new Entry(line, file)));
        }
        config.devices()
                .forEach(device -> entries.stream()
                        .filter(entry -> device.line().equals(entry.origin) && entry.file.equals(device.file()))
                        .findFirst()
                        .ifPresent(gpus::add));
    }

    /** Returns false if the node has nothing that the edit is about. */
    boolean apply(ConfigEdit edit) {
        if (edit instanceof ConfigEdit.Features change) {
            features = change.applyTo(features);
            return true;
        }
        if (edit instanceof ConfigEdit.InstallScripts change) {
            return apply(
                    new ConfigEdit.Features(change.nodes(), change.scripts().features(), List.of()));
        }
        if (edit instanceof ConfigEdit.SetCards change) {
            setCards(change);
            return true;
        }
        if (edit instanceof ConfigEdit.SetDetected change) {
            entries.removeIf(
                    entry -> entry.is("gpu") && !Collections.disjoint(Words.items(entry.file), change.unlisted()));
            gpus.clear();
            for (String type : change.types()) {
                Entry detected = new Entry(null, "");
                detected.set("Type", type);
                gpus.add(detected);
            }
            rebuildGres();
            return true;
        }
        if (edit instanceof ConfigEdit.Rename change) {
            return rename(change.from(), change.to());
        }
        if (gpuCount() == 0) {
            return false;
        }
        if (edit instanceof ConfigEdit.SetType change) {
            setType(change);
        } else if (edit instanceof ConfigEdit.SetCores change) {
            gpusByIdx(change.gpus()).forEach(gpu -> gpu.set("Cores", change.cores()));
            rebuildIfPinned();
        } else if (edit instanceof ConfigEdit.SetFlags change) {
            listedGpus(List.of());
            gpuEntries().forEach(gpu -> gpu.set("Flags", String.join(",", change.flags())));
        } else if (edit instanceof ConfigEdit.Share change) {
            share(change);
        } else if (edit instanceof ConfigEdit.Rank change) {
            rank(change.weakestFirst(), change.lowestWeight());
        } else if (edit instanceof ConfigEdit.MixVendors) {
            mixVendors();
        }
        return true;
    }

    /** AutoDetect orders the cards itself, so there only the Weight is set. */
    private void rank(List<String> weakestFirst, int lowestWeight) {
        weight = lowestWeight
                + WEIGHT_STEP
                        * types().stream().mapToInt(weakestFirst::indexOf).min().orElseThrow();
        if (config.autoDetect().isEmpty()) {
            replaceItems(
                    "gpu",
                    gres.stream()
                            .filter(text -> item(text).isGpu())
                            .sorted(Comparator.comparingInt(text -> weakestFirst.indexOf(
                                    requireNonNullElse(item(text).type(), ConfigEdit.UNTYPED))))
                            .toList());
            gpus.sort(Comparator.comparingInt(gpu -> weakestFirst.indexOf(gpu.get("Type"))));
        }
    }

    private void mixVendors() {
        List<Entry> cards = listedGpus(List.of());
        if (cards.stream()
                        .map(card -> Set.copyOf(Words.items(Words.lower(card.get("Flags")))))
                        .distinct()
                        .count()
                > 1) {
            for (Entry card : gpuEntries()) {
                List<String> flags = new ArrayList<>(List.of("nvidia_gpu_env", "amd_gpu_env"));
                Words.items(card.get("Flags")).stream()
                        .filter(flag -> !Words.lower(flag).endsWith("_env"))
                        .forEach(flags::add);
                card.set("Flags", String.join(",", flags));
            }
        }
        turnDetectionOff();
    }

    private void turnDetectionOff() {
        List<Entry> own = entries.stream()
                .filter(entry -> entry.origin != null
                        && entry.origin.source().opensWith("NodeName")
                        && !entry.get("AutoDetect").isEmpty())
                .toList();
        own.forEach(entry -> entry.set("AutoDetect", "off"));
        if (own.isEmpty() && !config.autoDetect().isEmpty()) {
            add("", "").set("AutoDetect", "off");
        }
    }

    private List<Entry> gpuEntries() {
        return entries.stream().filter(entry -> entry.is("gpu")).toList();
    }

    private static GresItem item(String text) {
        return GresText.parse(text).stream().findFirst().orElse(GresItem.of("", null, 0));
    }

    private List<GresItem> items() {
        return gres.stream().map(NodeDraft::item).toList();
    }

    private long gpuCount() {
        return GresItem.total(items(), GresItem::isGpu);
    }

    List<String> types() {
        return items().stream()
                .filter(GresItem::isGpu)
                .map(gpu -> requireNonNullElse(gpu.type(), ConfigEdit.UNTYPED))
                .distinct()
                .toList();
    }

    private boolean detects() {
        return !config.autoDetect().isEmpty() && pinned.isEmpty();
    }

    /** Under AutoDetect, slurmd decides which card gets which type, and takes no other Cores. So the GPUs are first listed in its place. */
    private List<Entry> gpusByIdx(List<Integer> indices) {
        if (detects() && !config.knowsOrder()) {
            throw new BadInputException(name
                    + " uses AutoDetect, so only the node itself can tell which card an IDX is, and it could not be read. Connect to the cluster, and see 'gresdeck gpus "
                    + name + "'.");
        }
        if (detects() && config.table().entries().stream().anyMatch(IdxTable.Entry::isInstance)) {
            throw new BadInputException(
                    name
                            + " has MIG instances, which need AutoDetect, and under AutoDetect slurmd decides which GPU gets which type and Cores. Rename a type instead.");
        }
        if (detects()) {
            listDetected();
        }
        return listedGpus(indices);
    }

    private void listDetected() {
        List<String> flags = config.gpuFlags().stream().distinct().toList();
        Map<String, String> renamed = new HashMap<>();
        List<String> before = config.gres().stream()
                .filter(GresItem::isGpu)
                .map(item -> Words.lower(requireNonNullElse(item.type(), "")))
                .toList();
        List<GresItem> now = items().stream().filter(GresItem::isGpu).toList();
        IntStream.range(0, Math.min(before.size(), now.size()))
                .forEach(i ->
                        renamed.put(before.get(i), requireNonNullElse(now.get(i).type(), "")));
        entries.removeIf(entry -> entry.is("gpu"));
        turnDetectionOff();
        gpus.clear();
        for (IdxTable.Entry device : config.table().entries()) {
            Entry gpu = add("gpu", device.files().get(0));
            String vendorFlag = gpu.file.contains("renderD") ? "amd_gpu_env" : "nvidia_gpu_env";
            gpu.set("Type", renamed.getOrDefault(Words.lower(device.type()), device.type()));
            gpu.set("Cores", device.cores());
            gpu.set("Flags", flags.isEmpty() ? vendorFlag : String.join(",", flags));
            gpus.add(gpu);
        }
        pinned = List.copyOf(gpus);
    }

    private void rebuildIfPinned() {
        if (!pinned.isEmpty()) {
            rebuildGres();
        }
    }

    /** Links name the other GPUs by IDX, so they follow a new order. */
    private void writeDetectedLinks() {
        for (Entry gpu : pinned) {
            List<String> links = Words.items(
                    config.table().entries().get(pinned.indexOf(gpu)).links());
            if (links.size() == gpus.size() && links.stream().anyMatch(link -> !link.matches("0|-1"))) {
                gpu.set(
                        "Links",
                        gpus.stream()
                                .map(other -> links.get(pinned.indexOf(other)))
                                .collect(joining(",")));
            }
        }
    }

    private List<Entry> listedGpus(List<Integer> indices) {
        if (gpus.size() < gpuCount()) {
            throw new BadInputException("gres.conf does not list each GPU of " + name
                    + (config.autoDetect().isEmpty() ? "" : ", as it leaves them to AutoDetect")
                    + ", so they cannot be set by device. Use \"Detect from hardware\" to list them first.");
        }
        indices.stream().filter(index -> index >= gpus.size()).findFirst().ifPresent(index -> {
            throw new BadInputException(
                    name + " has no IDX " + index + ": it has " + Words.count(gpus.size(), "GPU") + ".");
        });
        return indices.isEmpty() ? gpus : indices.stream().map(gpus::get).toList();
    }

    private boolean rename(String from, String to) {
        if (!types().contains(from)) {
            return false;
        }
        boolean untyped = from.equals(ConfigEdit.UNTYPED);
        entries.stream()
                .filter(entry -> untyped
                        ? entry.is("gpu")
                        : (entry.is("gpu") || entry.isShared())
                                && entry.get("Type").equalsIgnoreCase(from))
                .forEach(entry -> entry.set("Type", to));
        boolean mergesTypes = types().contains(to) && !from.equals(to);
        gres.replaceAll(text -> {
            GresItem item = item(text);
            if (untyped) {
                return item.isGpu() && item.type() == null ? "gpu:" + to + text.substring(3) : text;
            }
            return (item.isGpu() || item.isShared()) && from.equals(item.type())
                    ? item.name() + ":" + to + text.substring(item.name().length() + 1 + from.length())
                    : text;
        });
        if (mergesTypes && gpus.size() == gpuCount()) {
            rebuildGres();
        }
        return true;
    }

    private void setType(ConfigEdit.SetType change) {
        if (change.gpus().isEmpty()
                || (change.gpus().size() == gpuCount()
                        && change.gpus().get(change.gpus().size() - 1) == gpuCount() - 1)) {
            types().forEach(type -> rename(type, change.type()));
            return;
        }
        gpusByIdx(change.gpus()).forEach(gpu -> gpu.set("Type", change.type()));
        rebuildGres();
    }

    /** Writes Gres= from the devices. Shares lose their type, which Slurm then takes from each GPU. */
    private void rebuildGres() {
        Map<String, Long> counts =
                gpus.stream().collect(groupingBy(gpu -> gpu.get("Type"), LinkedHashMap::new, counting()));
        List<String> gpuItems = new ArrayList<>();
        counts.forEach((type, count) -> {
            boolean noConsume = gres.stream().anyMatch(text -> text.startsWith("gpu:" + type + ":no_consume"));
            gpuItems.add("gpu" + (type.isEmpty() ? "" : ":" + type) + (noConsume ? ":no_consume:" : ":") + count);
        });
        replaceItems("gpu", gpuItems);
        for (String kind : List.of("mps", "shard")) {
            Predicate<GresItem> ofKind = item -> item.name().equals(kind);
            if (items().stream().anyMatch(ofKind.and(item -> item.type() != null))) {
                replaceItems(kind, List.of(kind + ":" + GresItem.total(items(), ofKind)));
            }
        }
        entries.stream().filter(Entry::isShared).forEach(entry -> entry.set("Type", ""));
        // IDX follows the order of types in Gres=, and later edits name GPUs by the IDX that they now have.
        List<String> order = List.copyOf(counts.keySet());
        if (!detects()) {
            gpus.sort(Comparator.<Entry>comparingInt(gpu -> order.indexOf(gpu.get("Type")))
                    .thenComparingInt(entries::indexOf));
        }
        if (gpus.containsAll(pinned)) {
            writeDetectedLinks();
        }
    }

    private void replaceItems(String kind, List<String> items) {
        int at = IntStream.range(0, gres.size())
                .filter(i -> item(gres.get(i)).name().equals(kind))
                .findFirst()
                .orElse(gres.size());
        gres.removeIf(text -> item(text).name().equals(kind));
        gres.addAll(at, items);
    }

    private void share(ConfigEdit.Share change) {
        String kind = Words.lower(change.kind().name());
        Optional<Entry> kept = entries.stream()
                .filter(entry -> entry.is(kind)
                        && (entry.origin == null || entry.origin.files().isEmpty()))
                .findFirst();
        entries.removeIf(entry -> entry.isShared() && entry != kept.orElse(null));
        Stream.of("mps", "shard").filter(other -> !other.equals(kind)).forEach(other -> replaceItems(other, List.of()));
        if (change.kind() == ConfigEdit.Sharing.OFF) {
            return;
        }
        long total = change.perGpu() * gpuCount();
        replaceItems(kind, List.of(kind + ":" + total));
        Entry entry = kept.orElseGet(() -> add(kind, ""));
        entry.set("Type", "");
        entry.set("Count", Long.toString(total));
        if (change.kind() == ConfigEdit.Sharing.MPS) {
            entry.set("Flags", change.everyGpu() ? "all_sharing" : "");
        }
    }

    private Entry add(String kind, String file) {
        Entry entry = new Entry(null, file);
        entry.set("Name", kind);
        entries.add(entry);
        return entry;
    }

    /** A card that is listed already keeps its line. */
    private void setCards(ConfigEdit.SetCards change) {
        List<Entry> old = gpuEntries();
        boolean sameFiles = old.stream()
                .map(entry -> entry.file)
                .toList()
                .equals(change.cards().stream().map(ConfigEdit.Card::file).toList());
        if (!sameFiles) {
            entries.removeAll(old);
        }
        gpus.clear();
        for (ConfigEdit.Card card : change.cards()) {
            Entry entry = sameFiles ? old.get(gpus.size()) : add("gpu", card.file());
            entry.set("Type", card.type());
            entry.set("Cores", card.cores().isEmpty() ? entry.get("Cores") : card.cores());
            entry.set("Flags", change.flags().isEmpty() ? entry.get("Flags") : String.join(",", change.flags()));
            gpus.add(entry);
        }
        rebuildGres();
    }

    /** What to change on its line in slurm.conf, under the keys as that line spells them. */
    Map<String, String> slurmChanges() {
        Map<String, String> changes = new LinkedHashMap<>();
        ConfigLine own = config.slurmLines().get(0);
        if (!gres.equals(Words.items(config.get("Gres")))) {
            changes.put("Gres", valueOrBlank(gres, "Gres"));
        }
        if (weight != null && weight != config.number("Weight")) {
            changes.put("Weight", weight.toString());
        }
        if (!features.equals(config.features())) {
            own.settings().stream()
                    .filter(setting -> setting.is("Feature", "Features"))
                    .forEach(setting -> changes.put(setting.key(), valueOrBlank(features, "Feature", "Features")));
            if (own.find("Feature", "Features").isEmpty()) {
                changes.put("Features", valueOrBlank(features, "Feature", "Features"));
            }
        }
        return changes;
    }

    /** Leaving a setting out would bring back the one from NodeName=DEFAULT. */
    private String valueOrBlank(List<String> items, String... keys) {
        return items.isEmpty()
                        && config.slurmLines().stream()
                                .skip(1)
                                .anyMatch(line -> !line.get(keys).isEmpty())
                ? "\"\""
                : String.join(",", items);
    }

    /** The GRES names that the edits have brought in. */
    List<String> newNames() {
        Set<String> before = config.gres().stream().map(GresItem::name).collect(toSet());
        boolean changed = !gres.equals(Words.items(config.get("Gres")));
        return items().stream()
                .filter(item -> changed && (item.isGpu() || !before.contains(item.name())))
                .map(GresItem::name)
                .distinct()
                .toList();
    }
}
