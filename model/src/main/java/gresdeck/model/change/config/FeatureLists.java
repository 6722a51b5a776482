package gresdeck.model.change.config;

import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Set;

/** A running node's AvailableFeatures and ActiveFeatures. */
public record FeatureLists(List<String> available, List<String> active) {
    static FeatureLists of(Node node) {
        return new FeatureLists(node.features(), node.activeFeatures());
    }

    boolean sameAs(FeatureLists other) {
        return Set.copyOf(available).equals(Set.copyOf(other.available))
                && Set.copyOf(active).equals(Set.copyOf(other.active));
    }

    String describe() {
        return available.isEmpty() ? "none" : Words.printable(String.join(",", available));
    }
}
