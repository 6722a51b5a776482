package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Optional;

/** The edit that ends a difference between the running cluster and the files. */
public final class DriftRemedy {
    private DriftRemedy() {}

    /** Running features are kept, and anything else about a node follows the files. Empty where it takes a person. */
    public static Optional<ConfigEdit> of(Finding drift, Cluster cluster, Deployment files) {
        if (!files.isLive()) {
            return drift.rule().equals(Drift.FEATURES) ? keepFeatures(drift, cluster, files) : Optional.empty();
        }
        if (drift.nodes().isEmpty()) {
            return drift.rule().equals(Drift.STRUCTURE) ? Optional.of(new ConfigEdit.AdoptAll("")) : Optional.empty();
        }
        if (drift.rule().equals(Drift.GRES) || drift.rule().equals(Drift.STRUCTURE)) {
            return Optional.of(new ConfigEdit.Adopt(drift.nodes()));
        }
        return drift.rule().equals(Drift.FEATURES) ? keepFeatures(drift, cluster, files) : Optional.empty();
    }

    private static Optional<ConfigEdit> keepFeatures(Finding drift, Cluster cluster, Deployment files) {
        // The nodes of one finding differ from the files in the same way.
        List<String> running =
                cluster.node(drift.nodes().get(0)).map(Node::features).orElse(List.of());
        List<String> written =
                requireNonNull(files.main().nodes().get(drift.nodes().get(0))).features();
        try {
            return Optional.of(
                    new ConfigEdit.Features(drift.nodes(), without(running, written), without(written, running)));
        } catch (BadInputException notWritable) {
            return Optional.empty();
        }
    }

    private static List<String> without(List<String> features, List<String> others) {
        return features.stream().filter(feature -> !others.contains(feature)).toList();
    }
}
