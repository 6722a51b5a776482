package gresdeck.model.change.config;

import static java.util.stream.Collectors.toCollection;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Plans changes to the features of the running cluster. */
final class FeaturePlanner {
    private FeaturePlanner() {}

    /** Applies the edits to the features that each node starts from. */
    static Map<Node, FeatureLists> goals(Cluster cluster, List<ConfigEdit> edits) {
        Map<Node, FeatureLists> goals = new LinkedHashMap<>();
        for (ConfigEdit edit : edits) {
            if (edit instanceof ConfigEdit.Features change) {
                for (Node node : cluster.require(change.nodes())) {
                    FeatureLists now = goals.getOrDefault(node, FeatureLists.of(node));
                    // A feature that a node_features plugin has left inactive stays so.
                    goals.put(
                            node,
                            new FeatureLists(
                                    change.applyTo(now.available()),
                                    change.applyTo(now.active()).stream()
                                            .filter(feature -> now.active().contains(feature)
                                                    || !now.available().contains(feature))
                                            .toList()));
                }
            }
        }
        return goals;
    }

    static void set(PlanBuilder plan, Cluster cluster, Map<Node, FeatureLists> goals) {
        Map<List<FeatureLists>, List<String>> moves = new LinkedHashMap<>();
        goals.forEach((node, goal) -> {
            if (!goal.sameAs(FeatureLists.of(node))) {
                moves.computeIfAbsent(List.of(FeatureLists.of(node), goal), key -> new ArrayList<>())
                        .add(node.name());
            }
        });
        plan.stage(
                "Set running features",
                moves.entrySet().stream()
                        .map(move -> new SetFeatures(
                                move.getValue(),
                                move.getKey().get(0),
                                move.getKey().get(1)))
                        .toList());
        plan.warnAll(
                ConcernKind.JOBS,
                strandedJobs(
                        cluster,
                        node -> goals.getOrDefault(node, FeatureLists.of(node)).available()));
    }

    /** A sentence for each feature that waiting jobs name and that no node would have any more. */
    static List<String> strandedJobs(Cluster cluster, Function<Node, List<String>> after) {
        Set<String> lost = cluster.nodes().stream()
                .flatMap(node -> node.features().stream())
                .collect(toCollection(TreeSet::new));
        cluster.nodes().forEach(node -> after.apply(node).forEach(lost::remove));
        List<String> sentences = new ArrayList<>();
        for (String feature : lost) {
            List<Job> jobs = cluster.jobs().stream()
                    .filter(job -> job.isPending()
                            && List.of(job.request()
                                            .getOrDefault("Features", "")
                                            .split("[&|,*\\[\\]()]"))
                                    .contains(feature))
                    .toList();
            if (!jobs.isEmpty()) {
                sentences.add("No node would have the feature " + Words.quoted(feature)
                        + " any more, which is awaited by " + new Occupancy(jobs, false).names() + ".");
            }
        }
        return sentences;
    }
}
