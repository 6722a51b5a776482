package gresdeck.model.change.config;

import static java.util.stream.Collectors.toCollection;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Instructions for an admin who puts exported files into use by hand. */
public final class ManualRollout {
    private ManualRollout() {}

    /** The steps for what is staged; with nothing staged, for putting the given nodes' lines into use. Notes follow them. */
    public static List<String> steps(Cluster cluster, Draft draft, List<String> exported) {
        List<String> listed = draft.after().nodes().entrySet().stream()
                .filter(node -> (exported.isEmpty() || exported.contains(node.getKey()))
                        && (!node.getValue().gres().isEmpty()
                                || node.getValue().slurmLines().isEmpty()))
                .map(Map.Entry::getKey)
                .toList();
        RolloutScope scope = new RolloutScope(cluster, draft, List.of(), List.of());
        List<String> gpuNodes = draft.edits().isEmpty() ? listed : scope.changedGpus();
        List<String> emptied = Stream.concat(
                        scope.emptied.stream(),
                        scope.nodes(one -> scope.need(one).drain() == Need.Drain.NODES).stream())
                .distinct()
                .toList();
        List<String> steps = numbered(draft, scope, gpuNodes, emptied);
        draft.unconfinedRanking().ifPresent(cause -> steps.add(0, "Stop: " + cause));
        JobRisks.endedJobs(cluster, draft, scope).forEach(cause -> steps.add(0, "Stop: " + cause));
        List<String> withOwnGres = draft.before().hosts().stream()
                .filter(host -> gpuNodes.contains(host.name())
                        && !host.files().hasSameGres(draft.before().main()))
                .map(Deployment.Host::name)
                .toList();
        if (!withOwnGres.isEmpty()) {
            steps.add(
                    "Note: " + Hostlist.fold(withOwnGres)
                            + " read a gres.conf of their own. The patch and whole files are the controller's; the gres.conf snippet has their lines.");
        }
        EditCautions.ofExport(cluster, draft).forEach(sentence -> steps.add("Note: " + sentence));
        return steps;
    }

    /** Why the edited files would end jobs, whoever deploys them. */
    public static List<String> endedJobs(Cluster cluster, Draft draft) {
        return JobRisks.endedJobs(cluster, draft, new RolloutScope(cluster, draft, List.of(), List.of()));
    }

    /** A snippet defines its nodes anew, so they must leave the lines that have them now. */
    public static List<String> oldLines(Deployment files, String part, List<String> exported) {
        Set<String> nodes = exported.isEmpty() ? files.main().nodes().keySet() : Set.copyOf(exported);
        boolean isGres = part.equals(ConfigSet.GRES);
        List<String> steps = new ArrayList<>();
        for (ConfigLine line : isGres ? files.main().gresLines() : files.main().slurmLines()) {
            List<String> rest =
                    line.nodes().stream().filter(name -> !nodes.contains(name)).toList();
            if (rest.size() < line.nodes().size()) {
                steps.add(
                        rest.isEmpty()
                                ? "remove " + line.place()
                                : "in " + line.place() + ", leave only NodeName=" + Hostlist.fold(rest));
            } else if (isGres && line.opensWith("Name")) {
                steps.add(
                        exported.isEmpty()
                                ? "remove " + line.place()
                                : "give " + line.place() + " a NodeName that leaves them out");
            }
        }
        return steps.isEmpty()
                ? List.of()
                : List.of("The snippet takes the place of old lines, or the nodes would be defined twice: "
                        + Words.some(steps, 40) + ".");
    }

    private static List<String> numbered(Draft draft, RolloutScope scope, List<String> gpuNodes, List<String> emptied) {
        List<String> drained =
                Stream.concat(gpuNodes.stream(), emptied.stream()).distinct().toList();
        String nodes = Hostlist.fold(drained);
        boolean restarts = scope.restartsController()
                || (!gpuNodes.isEmpty() && !draft.version().atLeast(23, 11));
        List<String> staying = drained.stream()
                .filter(name -> draft.after().main().nodes().containsKey(name))
                .toList();
        List<String> steps = new ArrayList<>();
        steps.add(
                "Make sure that the files hold nobody else's unapplied edits, as they would go live too: gresdeck check");
        if (!drained.isEmpty()) {
            steps.add("Keep new jobs off: scontrol update NodeName='" + nodes + "' State=DRAIN Reason='"
                    + (emptied.isEmpty() ? "GPU config" : "Config") + " change'");
            steps.add("Wait until no job " + (emptied.isEmpty() ? "holds a GPU" : "is left")
                    + " there, or the change may kill it: squeue -w '" + nodes + "'");
        }
        scope.deletedPartitions()
                .forEach(name ->
                        steps.add("Delete the partition, which Slurm refuses while it has jobs: scontrol delete "
                                + Command.quote("PartitionName=" + name)));
        steps.add(
                "Put the files on the controller and on every node. With a shared folder or configless nodes, the controller is enough.");
        if (!gpuNodes.isEmpty()) {
            steps.add("On each of those nodes, see that the GPUs are listed as intended: slurmd -G");
        }
        if (restarts) {
            steps.add("Restart the controller, as Slurm " + draft.version()
                    + " does not take this from a reconfigure: systemctl restart slurmctld");
        }
        if (restarts && (scope.restartsEverySlurmd() || !staying.isEmpty())) {
            steps.add("Restart slurmd on " + (scope.restartsEverySlurmd() ? "every node" : Hostlist.fold(staying))
                    + ": systemctl restart slurmd");
        }
        steps.add("Have all daemons read the files. This drops features set with scontrol: scontrol reconfigure");
        if (!scope.joining.isEmpty()) {
            steps.add("Drain " + Hostlist.fold(scope.joining)
                    + ", start slurmd there, and undrain it once 'gresdeck verify' has passed.");
        }
        if (!staying.isEmpty()) {
            steps.add("See that Gres= is right and that no node is INVALID_REG: scontrol show node '"
                    + Hostlist.fold(staying) + "'");
            steps.add("Return the nodes that were in service: scontrol update NodeName='" + Hostlist.fold(staying)
                    + "' State=UNDRAIN");
        }
        return IntStream.range(0, steps.size())
                .mapToObj(i -> (i + 1) + ". " + steps.get(i))
                .collect(toCollection(ArrayList::new));
    }
}
