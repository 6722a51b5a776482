package gresdeck.model.cluster;

import static java.util.Map.entry;

import gresdeck.model.text.Words;
import java.util.Map;

/** Slurm's wait reasons in plain words. */
public final class WaitReasons {
    private static final Map<String, String> MEANINGS = Map.ofEntries(
            entry("Resources", "it is next in line, and what it needs is in use"),
            entry("Priority", "jobs of higher priority are ahead of it"),
            entry("Dependency", "it depends on a job that has not finished"),
            entry("DependencyNeverSatisfied", "it depends on a job that failed, and will never start"),
            entry("JobHeldUser", "its owner has put it on hold"),
            entry("JobHeldAdmin", "an administrator has put it on hold"),
            entry("BeginTime", "its start time has not come"),
            entry("JobArrayTaskLimit", "its array runs as many tasks as it may"),
            entry("ReqNodeNotAvail", "nodes that it needs are drained, down or reserved"),
            entry("Reservation", "its reservation has not begun"),
            entry("BadConstraints", "no nodes can meet its request"),
            entry("Licenses", "a licence that it needs is in use or reserved"),
            entry("PartitionConfig", "it asks for more than its partition has"),
            entry("PartitionNodeLimit", "its number of nodes is outside its partition's limits"),
            entry("PartitionTimeLimit", "its time limit is above its partition's"),
            entry("MaxMemPerLimit", "it asks for more memory than its partition allows"),
            entry("QOSNotAllowed", "its partition does not admit its QOS"),
            entry("AccountNotAllowed", "its partition does not admit its account"),
            entry("PartitionDown", "its partition is down"),
            entry("PartitionInactive", "its partition is inactive"));

    private WaitReasons() {}

    public static String explain(String reason) {
        if (reason.isEmpty()) {
            return "the scheduler has not looked at it yet.";
        }
        String meaning = isLimit(reason) && !reason.startsWith("Assoc")
                ? "a QOS limit holds it back"
                : reason.startsWith("Assoc")
                        ? "an account or user limit holds it back"
                        : MEANINGS.get(reason.split(",", 2)[0]);
        String said = Words.printable(reason.replace('_', ' '));
        return meaning == null ? "the reason is " + Words.quoted(said) + "." : meaning + " (" + said + ").";
    }

    public static boolean isLimit(String reason) {
        return reason.matches("(QOS|Assoc|Max)[A-Z].*") && !reason.matches("QOSNotAllowed|MaxMemPerLimit");
    }
}
