package gresdeck.app.console;

import gresdeck.connectors.shell.NoPasswordException;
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
import java.util.Optional;

/** Tries a profile from end to end without changing anything, and says which step failed. */
public final class ConnectionTest {
    public enum Result {
        PASSED,
        /** The profile works, but Slurm would refuse its changes. */
        CAN_ONLY_READ,
        NOT_CHECKED,
        FAILED,
        NOT_REACHED;

        public String word() {
            return Words.lower(name()).replace('_', ' ');
        }
    }

    public record Check(String step, Result result, String detail) {}

    private ConnectionTest() {}

    public static List<Check> run(AppServices services, Profile profile) {
        Map<ClusterException.Kind, String> details = new EnumMap<>(ClusterException.Kind.class);
        ClusterException.Kind first =
                profile.kind() == Profile.Kind.SSH ? ClusterException.Kind.SSH_CONFIG : ClusterException.Kind.SHELL;
        ClusterException.Kind failed = null;
        Check rights = rights(Result.NOT_REACHED, "");
        try (Session session = services.open(profile)) {
            details.put(ClusterException.Kind.SSH_CONFIG, session.source().address());
            details.put(ClusterException.Kind.LOGIN, "as " + session.source().admin());
            Cluster cluster = session.reader().read();
            details.put(
                    ClusterException.Kind.CONTROLLER,
                    "Slurm " + cluster.config().get("SLURM_VERSION") + ", "
                            + Words.count(cluster.nodes().size(), "node"));
            rights = checkRights(session, profile);
        } catch (ExplainedException e) {
            failed = e instanceof ClusterException known && known.kind().compareTo(ClusterException.Kind.CONTROLLER) < 0
                    ? known.kind()
                    : details.isEmpty() ? first : ClusterException.Kind.CONTROLLER;
            details.put(failed, e.getMessage());
        }
        List<Check> checks = new ArrayList<>();
        for (ClusterException.Kind kind : EnumSet.range(first, ClusterException.Kind.CONTROLLER)) {
            int order = failed == null ? -1 : kind.compareTo(failed);
            checks.add(new Check(
                    kind.step(),
                    order < 0 ? Result.PASSED : order == 0 ? Result.FAILED : Result.NOT_REACHED,
                    details.getOrDefault(kind, "")));
        }
        checks.add(rights);
        return checks;
    }

    private static Check checkRights(Session session, Profile profile) {
        Optional<String> readOnly = session.changes().whyReadOnly();
        if (readOnly.isPresent()) {
            return rights(Result.NOT_CHECKED, readOnly.get());
        }
        try {
            return rights(
                    Result.PASSED,
                    session.source().commandRunner().orElseThrow().checkRights());
        } catch (ClusterException e) {
            if (e.getCause() instanceof NoPasswordException) {
                return rights(Result.NOT_CHECKED, e.getMessage());
            }
            // Missing rights are a failure only if the profile uses sudo.
            boolean reads = e.kind() == ClusterException.Kind.PERMISSION
                    && !profile.rights().sudo();
            return rights(reads ? Result.CAN_ONLY_READ : Result.FAILED, e.getMessage());
        }
    }

    private static Check rights(Result result, String detail) {
        return new Check(ClusterException.Kind.PERMISSION.step(), result, detail);
    }
}
