package gresdeck.model.plan;

import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.setting.GpuOrder;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * One action of a plan. The journal stores it, so it is a record of plain values. A step that changes something holds the
 * value from before, from which its undo is planned.
 */
public interface Step {
    String summary();

    Risk risk();

    /** What it runs, in order. The review shows the same commands. */
    List<Operation> operations(Operations cluster);

    /** How to see whether it took effect. */
    ReadBack readBack();

    /** Called immediately before it runs, since others change the cluster meanwhile. */
    Recheck recheck(LastCheck now);

    /** Present if it concerns one node alone. Its failure then stops only that node's later steps. */
    default Optional<OnNode> onNode() {
        return Optional.empty();
    }

    default Optional<FileEdit> fileEdit() {
        return Optional.empty();
    }

    /** What it changes in files, as a diff to read. */
    default List<String> diffLines() {
        return fileEdit().map(edit -> edit.change().diffLines()).orElse(List.of());
    }

    /** The nodes in whose timeline it shows. */
    default List<String> nodesConcerned() {
        return onNode().map(place -> List.of(place.node())).orElse(List.of());
    }

    /** The GPU setting to save as wanted once the step is done. */
    default Optional<GpuOrder> wanted() {
        return Optional.empty();
    }

    /** For a step that waits: what it still waits for, in a sentence. */
    default Optional<String> awaited(Cluster cluster) {
        return Optional.empty();
    }

    /** For a step that counts on a drain: which of its nodes take jobs again, in a sentence. */
    default Optional<String> lostDrain(Cluster cluster) {
        return Optional.empty();
    }

    /** For a step that waits for config files. The function reads the controller's, and given true also the nodes'. */
    default Optional<String> awaitedFiles(BiFunction<Boolean, Survey, Deployment> deployed) {
        return Optional.empty();
    }

    /** The nodes that it drains, resets or reboots. The records of their faulty cards note it. */
    default List<String> takesOut() {
        return List.of();
    }

    /** Whether it lets jobs onto its nodes again. */
    default boolean returnsNodes() {
        return false;
    }

    /** Whether it must not run on a node that a procedure is working on. */
    default boolean needsItsNodesAlone() {
        return wanted().isPresent() || returnsNodes();
    }

    static <T> List<T> only(Class<T> type, List<Step> steps) {
        return steps.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The action names neither node nor GPUs, so that like steps can be shown as one. */
    record OnNode(String node, List<Integer> gpus, String action) {}

    /** A step that only looks. */
    interface Check extends Step {
        @Override
        default Risk risk() {
            return Risk.NONE;
        }

        @Override
        default Recheck recheck(LastCheck now) {
            return Recheck.of(this);
        }
    }

    /** The AdminLevel that Slurm asks of whoever runs it. */
    default UserRights.Level needsLevel() {
        return UserRights.Level.NONE;
    }
}
