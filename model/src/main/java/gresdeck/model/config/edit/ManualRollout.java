package gresdeck.model.config.edit;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Instructions for an admin who puts exported files into use by hand. */
final class ManualRollout {
    private ManualRollout() {}

    /** {@code gpuNodes} are the nodes whose GRES change. It is empty if only features change. */
    static List<String> steps(SlurmVersion version, List<String> gpuNodes, boolean gresTypesChange) {
        String nodes = Hostlist.fold(gpuNodes);
        List<String> steps = new ArrayList<>();
        steps.add("Make sure that the files hold nobody else's unapplied edits, as they would go live too:"
                + " gresdeck check");
        if (!gpuNodes.isEmpty()) {
            steps.add("Keep new jobs off: scontrol update NodeName='" + nodes
                    + "' State=DRAIN Reason='GPU config change'");
            steps.add("Wait until no job holds a GPU there, or the change may kill it: squeue -w '" + nodes + "'");
        }
        steps.add("Put the files on the controller and on every node. With a shared folder or configless"
                + " nodes, the controller is enough.");
        if (!gpuNodes.isEmpty()) {
            steps.add("On each of those nodes, see that the GPUs are listed as intended: slurmd -G");
        }
        if (!gpuNodes.isEmpty() && !version.atLeast(23, 11)) {
            steps.add("Restart the controller, as Slurm " + version
                    + " does not take this from a reconfigure: systemctl restart slurmctld");
            steps.add("Restart slurmd on " + (gresTypesChange ? "every node, since GresTypes changes" : nodes)
                    + ": systemctl restart slurmd");
        }
        steps.add("Have all daemons read the files. This drops features set with scontrol: scontrol reconfigure");
        if (!gpuNodes.isEmpty()) {
            steps.add("See that Gres= is right and that no node is INVALID_REG: scontrol show node '" + nodes + "'");
            steps.add("Return the nodes that were in service: scontrol update NodeName='" + nodes + "' State=UNDRAIN");
        }
        return IntStream.range(0, steps.size())
                .mapToObj(i -> (i + 1) + ". " + steps.get(i))
                .toList();
    }
}
