package gresdeck.model.change.campaign;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.text.Words;
import java.util.Locale;
import java.util.Optional;

/** Where a node is in a campaign. */
public enum CampaignPlace {
    QUEUED,
    DRAINING,
    SCRIPT,
    REBOOT,
    VERIFY,
    FAILED,
    DONE,
    SKIPPED;

    /** As the filter, the map and JSON output name it. */
    public String word() {
        return Words.lower(name());
    }

    /** From the label that the window has given the node. */
    public static Optional<CampaignPlace> of(Node node) {
        String label = node.label(NodeLabel.CAMPAIGN);
        return label.isEmpty() ? Optional.empty() : Optional.of(valueOf(label.toUpperCase(Locale.ROOT)));
    }

    public boolean isSettled() {
        return this == DONE || this == SKIPPED;
    }
}
