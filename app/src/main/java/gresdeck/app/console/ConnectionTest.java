package gresdeck.app.console;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/** Tries a profile from end to end without changing anything, and says which step failed. */
public final class ConnectionTest {
    public enum Result {
        PASSED,
        FAILED,
        NOT_REACHED
    }

    public record Check(String step, Result result, String detail) {}

    private ConnectionTest() {}

    public static List<Check> run(Deck deck, Profile profile) {
        Map<ClusterException.Kind, String> details = new EnumMap<>(ClusterException.Kind.class);
        ClusterException.Kind failed = null;
        try (Session session = deck.open(profile)) {
            details.put(ClusterException.Kind.SSH_CONFIG, session.source().address());
            details.put(ClusterException.Kind.LOGIN, "as " + session.source().admin());
            Cluster cluster = session.read();
            details.put(
                    ClusterException.Kind.CONTROLLER,
                    "Slurm " + cluster.config().get("SLURM_VERSION") + ", "
                            + Words.count(cluster.nodes().size(), "node"));
            details.put(
                    ClusterException.Kind.PERMISSION,
                    session.whyReadOnly()
                            .orElseGet(() ->
                                    session.source().actuator().orElseThrow().checkRights()));
        } catch (ExplainedException e) {
            failed = e instanceof ClusterException known
                    ? known.kind()
                    : details.isEmpty() ? ClusterException.Kind.SSH_CONFIG : ClusterException.Kind.CONTROLLER;
            details.put(failed, e.getMessage());
        }
        List<Check> checks = new ArrayList<>();
        ClusterException.Kind first =
                profile.kind() == Profile.Kind.SSH ? ClusterException.Kind.SSH_CONFIG : ClusterException.Kind.SHELL;
        for (ClusterException.Kind kind : EnumSet.range(first, ClusterException.Kind.PERMISSION)) {
            int order = failed == null ? -1 : kind.compareTo(failed);
            checks.add(new Check(
                    kind.step(),
                    order < 0 ? Result.PASSED : order == 0 ? Result.FAILED : Result.NOT_REACHED,
                    details.getOrDefault(kind, "")));
        }
        return checks;
    }
}
