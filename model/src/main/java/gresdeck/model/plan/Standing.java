package gresdeck.model.plan;

import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;

/** Whether a node is in service, and if not, why. */
public record Standing(boolean down, Hold hold, String reason) {
    /** Slurm's two ways to keep new jobs off a node. Setting one clears the other. */
    public enum Hold {
        NONE,
        DRAIN,
        FAIL
    }

    public static final Standing IN_SERVICE = new Standing(false, Hold.NONE, "");

    /** A node that a rollout has drained for the length of its change. */
    static final Standing FENCED = IN_SERVICE.drained("gresdeck: GPU config change");

    public Standing {
        // Slurm keeps showing the old reason until an undrained node has registered again.
        reason = down || hold != Hold.NONE ? reason : "";
    }

    public static Standing of(Node node) {
        Hold hold = node.state().has("DRAIN") ? Hold.DRAIN : node.state().has("FAIL") ? Hold.FAIL : Hold.NONE;
        return new Standing(
                node.state().isDown(),
                hold,
                node.reason() == null ? "" : node.reason().text());
    }

    public Standing drained(String newReason) {
        return new Standing(down, hold == Hold.NONE ? Hold.DRAIN : hold, newReason);
    }

    public String describe() {
        String held = hold == Hold.FAIL ? "failing" : "drained";
        String state =
                down ? (hold == Hold.NONE ? "down" : "down and " + held) : hold == Hold.NONE ? "in service" : held;
        return reason.isEmpty() ? state : state + " (" + Words.printable(reason) + ")";
    }
}
