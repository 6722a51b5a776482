package gresdeck.model.cluster;

import gresdeck.model.text.Words;
import java.util.Map;

/** Slurm's wait reasons in plain words. */
public final class WaitReasons {
    private static final Map<String, String> MEANINGS = Map.of(
            "Resources", "it is next in line, and what it needs is in use",
            "Priority", "jobs of higher priority are ahead of it",
            "Dependency", "it depends on a job that has not finished",
            "DependencyNeverSatisfied", "it depends on a job that failed, and will never start",
            "JobHeldUser", "its owner has put it on hold",
            "JobHeldAdmin", "an administrator has put it on hold",
            "BeginTime", "its start time has not come",
            "JobArrayTaskLimit", "its array runs as many tasks as it may",
            "ReqNodeNotAvail", "nodes that it needs are drained, down or reserved",
            "Reservation", "its reservation has not begun");

    private WaitReasons() {}

    public static String explain(String reason) {
        if (reason.isEmpty()) {
            return "the scheduler has not looked at it yet.";
        }
        String meaning = reason.startsWith("QOS")
                ? "a QOS limit holds it back"
                : reason.startsWith("Assoc")
                        ? "an account or user limit holds it back"
                        : MEANINGS.get(reason.split(",", 2)[0]);
        String said = Words.printable(reason.replace('_', ' '));
        return meaning == null ? said + "." : meaning + " (" + said + ").";
    }
}
