package gresdeck.model.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.place.EmptyCluster;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes untyped requests get the weakest free GPU: by Weight between nodes, and by the order of Gres= within one. */
public final class WeakestFirst {
    /** What untyped one-GPU jobs get in an empty partition. */
    public record Preview(String partition, List<EmptyCluster.Run> before, List<EmptyCluster.Run> after) {}

    private WeakestFirst() {}

    /** The GPU types in the order in which Slurm allocates them with the current files. */
    public static List<String> types(Deployment files) {
        return files.main().nodes().values().stream()
                .distinct()
                .sorted(Comparator.comparingInt(config -> config.number("Weight")))
                .flatMap(config -> typesOf(config).stream())
                .distinct()
                .toList();
    }

    private static List<String> typesOf(NodeConfig config) {
        return config.gres().stream()
                .filter(GresItem::isGpu)
                .map(item -> requireNonNullElse(item.type(), ConfigEdit.UNTYPED))
                .toList();
    }

    /** Types that are not listed go last, in their current order. */
    public static ConfigEdit.Rank edit(Deployment files, List<String> weakestFirst) {
        List<String> known = types(files);
        for (String type : weakestFirst) {
            if (!known.contains(type)) {
                throw new BadInputException("slurm.conf has no GPU type " + Words.quoted(type) + ". The types are: "
                        + Words.printable(String.join(", ", known)) + ".");
            }
            if (Collections.frequency(weakestFirst, type) > 1) {
                throw new BadInputException("The type " + type + " is named twice.");
            }
        }
        if (known.size() < 2 || weakestFirst.isEmpty()) {
            throw new BadInputException(
                    known.size() < 2
                            ? "slurm.conf has fewer than two GPU types, so there is nothing to order."
                            : "Name the types, the weakest first.");
        }
        // Start at the lowest current Weight of a GPU node. Below that, jobs without GPUs might prefer GPU nodes.
        int lowest = files.main().nodes().values().stream()
                .filter(config -> !typesOf(config).isEmpty())
                .mapToInt(config -> config.number("Weight"))
                .min()
                .orElseThrow();
        return new ConfigEdit.Rank(
                files.main().nodes().entrySet().stream()
                        .filter(node -> !typesOf(node.getValue()).isEmpty())
                        .map(Map.Entry::getKey)
                        .toList(),
                Stream.concat(weakestFirst.stream(), known.stream()).distinct().toList(),
                Math.max(10, Math.min(1 << 30, lowest)));
    }

    /** One preview for each partition that has several GPU types. */
    public static List<Preview> preview(Cluster cluster, Draft draft) {
        Cluster.Context context =
                ConfiguredCluster.completed(cluster.context(), draft.before().main());
        return context.partitions().stream()
                .filter(partition ->
                        TypeRequirement.typesOf(cluster.nodesIn(partition)).size() > 1)
                .map(partition -> new Preview(
                        partition.name(),
                        EmptyCluster.of(context, partition, draft.before()).typesInStartOrder(),
                        EmptyCluster.of(context, partition, draft.after()).typesInStartOrder()))
                .toList();
    }

    public static String describe(List<EmptyCluster.Run> runs) {
        return runs.isEmpty()
                ? "no job starts"
                : Words.printable(runs.stream()
                                .limit(12)
                                .map(run -> run.jobs() + " × " + run.type())
                                .collect(joining(", then ")))
                        + (runs.size() > 12 ? ", …" : "");
    }
}
