package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.text.Words;

/** Whether a node is in service, and if not, why. */
public record ServiceState(boolean down, DrainFlag flag, String reason) {
    /** Slurm's two ways to keep new jobs off a node. Setting one clears the other. */
    public enum DrainFlag {
        NONE,
        DRAIN,
        FAIL
    }

    public static final ServiceState IN_SERVICE = new ServiceState(false, DrainFlag.NONE, "");

    public ServiceState {
        // Slurm keeps showing the old reason until an undrained node has registered again.
        reason = down || flag != DrainFlag.NONE ? reason : "";
    }

    public static ServiceState of(Node node) {
        DrainFlag flag = node.state().has(NodeFlag.DRAIN)
                ? DrainFlag.DRAIN
                : node.state().has(NodeFlag.FAIL) ? DrainFlag.FAIL : DrainFlag.NONE;
        return new ServiceState(
                node.state().isDown(),
                flag,
                node.reason() == null ? "" : node.reason().text());
    }

    public boolean isDrained() {
        return flag != DrainFlag.NONE;
    }

    public ServiceState drained(String newReason) {
        return new ServiceState(down, flag == DrainFlag.NONE ? DrainFlag.DRAIN : flag, newReason);
    }

    public String describe() {
        String held = flag == DrainFlag.FAIL ? "failing" : "drained";
        String state = down
                ? (flag == DrainFlag.NONE ? "down" : "down and " + held)
                : flag == DrainFlag.NONE ? "in service" : held;
        return reason.isEmpty() ? state : state + " (" + Words.printable(reason) + ")";
    }
}
