package gresdeck.model.change.config;

import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Map;

/** The steps of a rollout that test something on the hosts and change nothing. */
public interface ConfigChecks extends Step.Check {
    Operation operation(Operations.Config config);

    @Override
    default List<Operation> operations(Operations cluster) {
        return List.of(operation(cluster.config()));
    }

    @Override
    default ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    /** The staged copy is the files of the host {@code from}, with the changes made. */
    record TrySlurmd(List<String> nodes, String from, List<FileChange> changes) implements ConfigChecks {
        @Override
        public String summary() {
            return "Test the new files with slurmd on " + Hostlist.fold(nodes);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.trySlurmd(nodes, from, changes);
        }
    }

    record TrySlurmctld(String host, List<FileChange> changes) implements ConfigChecks {
        @Override
        public String summary() {
            return "Test the new files with slurmctld on " + host;
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.trySlurmctld(host, changes);
        }
    }

    record RequireWritable(List<String> hosts, String path) implements ConfigChecks {
        @Override
        public String summary() {
            return "Make sure that " + path + " can be replaced on " + Hostlist.fold(hosts);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.testWrite(hosts, path);
        }
    }

    record RequireRestartable(List<String> hosts, String daemon) implements ConfigChecks {
        @Override
        public String summary() {
            return "Make sure that " + daemon + " can be restarted on " + Hostlist.fold(hosts);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.testRestart(hosts, daemon);
        }
    }

    /** A Prolog that is missing drains its node, and fails or requeues the job. */
    record RequirePrograms(List<String> hosts, List<String> programs) implements ConfigChecks {
        @Override
        public String summary() {
            return "Make sure that " + String.join(", ", programs) + " can be run on " + Hostlist.fold(hosts);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.testPrograms(hosts, programs);
        }
    }

    /** A reconfigure applies every edit, so the files must still be those that were reviewed. */
    record RequireUnchanged(List<String> hosts, String folder, Map<String, String> fingerprints)
            implements ConfigChecks {
        @Override
        public String summary() {
            return "Make sure that nobody else has edited " + folder + " on " + Hostlist.fold(hosts);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.compareFiles(hosts, folder, fingerprints);
        }
    }

    /** Waits for hosts that share a file to see its new content. After a merge, any content but the old will do. */
    record ConfirmFile(List<String> hosts, String path, String before, String after, boolean merges)
            implements ConfigChecks {
        @Override
        public String summary() {
            return "See the new " + path + " arrive on " + Hostlist.fold(hosts);
        }

        @Override
        public Operation operation(Operations.Config config) {
            return config.awaitFile(hosts, path, before, after, merges);
        }
    }
}
