package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Node;
import gresdeck.model.plan.JournalEntry;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The drain that a rollout puts on its nodes while their configuration changes. */
public final class RolloutDrain {
    public static final ServiceState STATE = ServiceState.IN_SERVICE.drained("gresdeck: GPU config change");

    /** For a node that must have no job at all. */
    public static final ServiceState WHOLE_NODE = ServiceState.IN_SERVICE.drained("gresdeck: node config change");

    /** slurmctld's own reasons for a node whose GPUs do not match the files. It may write one over a rollout's. */
    private static final Pattern GRES_MISMATCH =
            Pattern.compile("gres/[\\w:.-]+ count (reported lower than configured|too low|changed( and jobs are using"
                    + " them)?) \\(\\d+ (<|!=) \\d+\\)");

    private RolloutDrain() {}

    public static boolean is(ServiceState state) {
        return state.equals(STATE) || state.equals(WHOLE_NODE);
    }

    /** Whether the node has this drain and no other, or slurmctld has replaced its reason. */
    public static boolean isOn(Node node) {
        ServiceState now = ServiceState.of(node);
        return is(now) || (!now.down() && now.flag() == ServiceState.DrainFlag.DRAIN && isGresMismatch(now.reason()));
    }

    /** Also true if another admin has added a reason to it. */
    public static boolean isAmongReasonsOf(Node node) {
        return Stream.of(STATE, WHOLE_NODE)
                .anyMatch(own -> ServiceState.of(node).reason().contains(own.reason()));
    }

    /** The nodes that the entry has drained in this way and has not returned to service. */
    public static Set<String> leftBy(JournalEntry entry) {
        Set<String> left = new LinkedHashSet<>();
        Set<String> neverDrained = new HashSet<>();
        Set<String> drained = new HashSet<>();
        Set<String> returned = new HashSet<>();
        for (JournalEntry.Line line : entry.lines()) {
            if (line.step() instanceof SetServiceState step) {
                if (is(step.after())) {
                    (line.wasSent() ? drained : neverDrained).addAll(step.nodes());
                } else if (is(step.before())) {
                    (line.progress() == JournalEntry.Progress.DONE ? returned : left).addAll(step.nodes());
                }
            }
        }
        left.removeAll(neverDrained);
        left.addAll(drained);
        left.removeAll(returned);
        return left;
    }

    public static boolean isGresMismatch(String reason) {
        return GRES_MISMATCH.matcher(reason).matches();
    }
}
