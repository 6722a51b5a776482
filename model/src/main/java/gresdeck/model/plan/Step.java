package gresdeck.model.plan;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One typed action. A step that alters something carries the value found before it, from which its inverse is made. */
public sealed interface Step {
    String summary();

    /** False for a step that only looks. */
    default boolean alters() {
        return true;
    }

    /** True where Slurm's own state shows whether it worked; otherwise the hosts are asked. */
    default boolean isSeenBySlurm() {
        return false;
    }

    record SetStanding(List<String> nodes, Standing before, Standing after) implements Step {
        @Override
        public String summary() {
            return Hostlist.fold(nodes) + ": " + before.describe() + " → " + after.describe();
        }

        @Override
        public boolean isSeenBySlurm() {
            return true;
        }
    }

    /** A step that only looks. */
    sealed interface Check extends Step {
        @Override
        default boolean alters() {
            return false;
        }
    }

    /** Fails if a job has slipped onto the nodes since the plan was made. */
    record RequireEmpty(List<String> nodes) implements Check {
        @Override
        public String summary() {
            return "Make sure that no job is on " + Hostlist.fold(nodes);
        }

        @Override
        public boolean isSeenBySlurm() {
            return true;
        }
    }

    record FeatureLists(List<String> available, List<String> active) {
        public static FeatureLists of(Node node) {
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

    record SetFeatures(List<String> nodes, FeatureLists before, FeatureLists after) implements Step {
        @Override
        public String summary() {
            return Hostlist.fold(nodes) + ": running features " + before.describe() + " → " + after.describe();
        }

        @Override
        public boolean isSeenBySlurm() {
            return true;
        }
    }

    /** If it is patient, GPU jobs make the change wait, to be finished later, instead of failing it. */
    record RequireGpusIdle(List<String> nodes, boolean patient) implements Check {
        @Override
        public String summary() {
            return (patient ? "Wait until" : "Make sure that") + " no job holds a GPU on " + Hostlist.fold(nodes);
        }

        @Override
        public boolean isSeenBySlurm() {
            return true;
        }
    }

    /** Has slurmd on each node read a staged copy: the files of host {@code from}, with the changes made. */
    record ValidateConfig(List<String> nodes, String from, List<FileChange> changes) implements Check {
        @Override
        public String summary() {
            return "Have slurmd read a staged copy on " + Hostlist.fold(nodes);
        }
    }

    /** Has the controller's own Slurm read a staged copy: its files with the changes made, beside all its other config files. */
    record TryConfig(String host, List<FileChange> changes) implements Check {
        @Override
        public String summary() {
            return "Have Slurm read a staged copy of all config files on " + host;
        }
    }

    record RequireWritable(List<String> hosts, String path) implements Check {
        @Override
        public String summary() {
            return "Make sure that " + path + " can be replaced on " + Hostlist.fold(hosts);
        }
    }

    /** A reconfigure applies every edit, so the files must be those that were reviewed. It is repeated before each restart and reconfigure. */
    record RequireUnchanged(List<String> hosts, String folder, Map<String, String> fingerprints) implements Check {
        public String path(String name) {
            return name.startsWith("/") ? name : folder + "/" + name;
        }

        @Override
        public String summary() {
            return "Make sure that nobody else has edited " + folder + " on " + Hostlist.fold(hosts);
        }
    }

    record RequireRestartable(List<String> hosts, String daemon) implements Check {
        @Override
        public String summary() {
            return "Make sure that " + daemon + " can be restarted on " + Hostlist.fold(hosts);
        }
    }

    /** If it is lenient, the change is merged into a file whose other lines someone else has edited. */
    record WriteFile(List<String> hosts, String path, FileChange change, boolean lenient) implements Step {
        /** Goes between the file's name and .bak. */
        public String backupTag() {
            return "gresdeck-" + change.before().substring(0, 6);
        }

        @Override
        public String summary() {
            return (change.after().equals(ConfigFile.ABSENT)
                            ? "Remove "
                            : change.before().equals(ConfigFile.ABSENT) ? "Create " : "Replace ")
                    + path + " on "
                    + (hosts.equals(List.of(Deployment.LOCAL)) ? Deployment.LOCAL : Hostlist.fold(hosts));
        }
    }

    /** Waits for hosts that share a file to see its new content. If it is lenient, any content but the old will do. */
    record ConfirmFile(List<String> hosts, String path, String before, String after, boolean lenient) implements Check {
        @Override
        public String summary() {
            return "See the new " + path + " arrive on " + Hostlist.fold(hosts);
        }
    }

    record Restart(List<String> hosts, String daemon) implements Step {
        @Override
        public String summary() {
            return "Restart " + daemon + " on " + Hostlist.fold(hosts);
        }
    }

    record Reconfigure() implements Step {
        @Override
        public String summary() {
            return "Have all daemons read the files again";
        }
    }

    /** A step on some GPUs of one node. */
    sealed interface OnGpus extends Step {
        /** The order that leads to the state after it, or to the one before. */
        GpuOrder order(boolean backwards);

        /** What it does, without the GPUs. */
        String action();

        @Override
        default String summary() {
            return GpusByText.places(Map.of(order(false).node(), order(false).gpus())) + ": " + action();
        }
    }

    record SetComputeMode(String node, int gpu, String uuid, ComputeMode before, ComputeMode after) implements OnGpus {
        @Override
        public GpuOrder order(boolean backwards) {
            return new GpuOrder(node, List.of(gpu), List.of(uuid), GpuGoal.of(backwards ? before : after));
        }

        @Override
        public String action() {
            return before == after
                    ? after.label() + " already; noted as wanted"
                    : before.label() + " → " + after.label();
        }
    }

    /** Null stands for no daemon. If it evicts, a quit does not wait for clients. */
    record SetMps(
            String node,
            List<Integer> gpus,
            List<String> uuids,
            @Nullable MpsSettings before,
            @Nullable MpsSettings after,
            boolean evicts)
            implements OnGpus {
        @Override
        public GpuOrder order(boolean backwards) {
            return new GpuOrder(node, gpus, uuids, GpuGoal.exactly(backwards ? before : after));
        }

        @Override
        public String action() {
            String from = before == null ? "off" : before.describe();
            String to = (after == null ? "off" : after.describe());
            return "MPS " + (Objects.equals(before, after) ? to + " already; noted as wanted" : from + " → " + to)
                    + (gpus.size() > 1 ? ", in one daemon" : "");
        }
    }

    /** An order that cannot be carried out. It is in the plan so that it is reported as failed, and can be retried. */
    record Unreached(GpuOrder wanted, String cause) implements OnGpus {
        @Override
        public GpuOrder order(boolean backwards) {
            return wanted;
        }

        @Override
        public String action() {
            return wanted.goal().action();
        }

        @Override
        public boolean alters() {
            return false;
        }
    }

    /** What the files say of some nodes. */
    record Expected(List<String> nodes, String gres, boolean detected, List<String> features) {
        static Map<String, Expected> byNode(List<Expected> groups) {
            Map<String, Expected> byNode = new LinkedHashMap<>();
            groups.forEach(group -> group.nodes().forEach(node -> byNode.put(node, group)));
            return byNode;
        }
    }

    /**
     * Waits for the nodes to show what the files say.
     *
     * @param fenced the nodes that are drained for the change
     * @param restarted the nodes whose slurmd must have registered anew
     * @param invalid the nodes that were invalid already; no other may become so
     */
    record RequireRegistered(
            List<Expected> before,
            List<Expected> after,
            List<String> fenced,
            List<String> restarted,
            List<String> invalid)
            implements Check {
        @Override
        public String summary() {
            String nodes = Hostlist.fold(after.stream()
                    .flatMap(expected -> expected.nodes().stream())
                    .toList());
            return "Confirm that " + (nodes.isEmpty() ? "" : nodes + " took up the change, and that ")
                    + "no node became invalid";
        }

        @Override
        public boolean isSeenBySlurm() {
            return true;
        }
    }
}
