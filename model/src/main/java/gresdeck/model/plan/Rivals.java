package gresdeck.model.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.gpu.CardUsers;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds what colleagues, health checks and other copies of Gresdeck have done since a plan was made. */
public final class Rivals {
    /** slurmctld's own reasons for a node whose GPUs do not match the files. It may write one over a rollout's. */
    private static final Pattern GRES_MISMATCH = Pattern.compile(
            "gres/[\\w:.-]+ count (reported lower than configured|too low|changed( and jobs are using them)?) \\(\\d+ (<|!=) \\d+\\)");

    private Rivals() {}

    static boolean isHeldByRollout(Node node) {
        return Standing.of(node).reason().contains(Standing.FENCED.reason());
    }

    /** Whether the node has a rollout's drain, or the one that Slurm has made of it. */
    static boolean isFenced(Node node) {
        Standing now = Standing.of(node);
        return now.equals(Standing.FENCED)
                || (!now.down()
                        && now.hold() == Standing.Hold.DRAIN
                        && GRES_MISMATCH.matcher(now.reason()).matches());
    }

    /**
     * The part of a step that may still be sent.
     *
     * @param objection why the other nodes are left alone; empty if they need no change
     */
    public record Rest(Optional<Step> step, String objection) {}

    /** A node is changed only if it is still as the plan found it. */
    public static Rest rest(Step step, Function<String, Optional<Node>> now) {
        if (step instanceof Step.SetStanding move) {
            return rest(move, now);
        }
        if (step instanceof Step.SetFeatures change) {
            Map<Boolean, List<String>> same = change.nodes().stream()
                    .collect(Collectors.partitioningBy(name -> now.apply(name)
                            .map(Step.FeatureLists::of)
                            .filter(found -> found.sameAs(change.before()) || found.sameAs(change.after()))
                            .isPresent()));
            List<String> ours = requireNonNull(same.get(true));
            List<String> theirs = requireNonNull(same.get(false));
            return new Rest(
                    ours.isEmpty()
                            ? Optional.empty()
                            : Optional.of(new Step.SetFeatures(ours, change.before(), change.after())),
                    theirs.isEmpty()
                            ? ""
                            : "Someone else has changed the features of " + Hostlist.fold(theirs)
                                    + " meanwhile, so it is left alone.");
        }
        return new Rest(Optional.of(step), "");
    }

    private static Rest rest(Step.SetStanding move, Function<String, Optional<Node>> now) {
        List<String> ours = new ArrayList<>();
        Map<Boolean, List<String>> theirs = new TreeMap<>();
        for (String name : move.nodes()) {
            Optional<Standing> found = now.apply(name).map(Standing::of);
            if (found.equals(Optional.of(move.before()))
                    || (move.before().equals(Standing.FENCED)
                            && now.apply(name).filter(Rivals::isFenced).isPresent())) {
                ours.add(name);
            } else if (!found.equals(Optional.of(Standing.IN_SERVICE))
                    || !move.after().equals(Standing.IN_SERVICE)) {
                theirs.computeIfAbsent(
                                found.filter(one -> one.hold() != Standing.Hold.NONE)
                                        .isPresent(),
                                key -> new ArrayList<>())
                        .add(name);
            }
        }
        // A rollout needs all of its nodes, so it drains none if it cannot have one.
        boolean sends = !ours.isEmpty() && (theirs.isEmpty() || !move.after().equals(Standing.FENCED));
        return new Rest(
                sends ? Optional.of(new Step.SetStanding(ours, move.before(), move.after())) : Optional.empty(),
                theirs.entrySet().stream()
                        .map(group -> "Someone else has " + (group.getKey() ? "drained " : "changed the state of ")
                                + Hostlist.fold(group.getValue()) + " meanwhile, so it is left alone.")
                        .collect(joining(" ")));
    }

    /** Why a check that has passed no longer holds. */
    public static Optional<String> broken(Step check, Cluster now) {
        List<String> nodes = check instanceof Step.RequireGpusIdle idle
                ? idle.nodes()
                : check instanceof Step.RequireEmpty empty ? empty.nodes() : List.of();
        List<String> open = nodes.stream()
                .filter(name -> now.node(name).filter(Node::isOutOfService).isEmpty())
                .toList();
        return Optional.of((open.isEmpty()
                                ? ""
                                : "Someone else has returned " + Hostlist.fold(open) + " to service meanwhile. ")
                        + (nodes.isEmpty()
                                ? ""
                                : ReadBack.check(check, now, now).problem()))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    /** With ReturnToService=2, a down node returns when its slurmd registers, which every reconfigure makes it do. */
    static List<String> returnedByReconfigure(Cluster cluster) {
        return cluster.nodes().stream()
                .filter(node -> cluster.config().get("ReturnToService").equals("2")
                        && node.state().isDown()
                        && !node.state().isDrained()
                        && !node.state().has("NOT_RESPONDING")
                        && !node.state().isAsleep())
                .map(Node::name)
                .toList();
    }

    /** What a restart or reconfigure would take back of the changes that were made with scontrol since the plan's reading. */
    public static Optional<String> lostByReconfigure(Cluster now, Cluster earlier, Collection<String> ownNodes) {
        List<String> lost = new ArrayList<>();
        List<String> wasDown = returnedByReconfigure(earlier);
        List<String> down = returnedByReconfigure(now).stream()
                .filter(name -> !wasDown.contains(name))
                .toList();
        if (!down.isEmpty()) {
            lost.add("set " + Hostlist.fold(down) + " down");
        }
        Set<String> own = Set.copyOf(ownNodes);
        List<String> featured = now.nodes().stream()
                .filter(node -> !own.contains(node.name())
                        && !PluginFeatures.inUse(now.config())
                        && earlier.node(node.name())
                                .filter(old -> !Set.copyOf(old.features()).equals(Set.copyOf(node.features())))
                                .isPresent())
                .map(Node::name)
                .toList();
        if (!featured.isEmpty()) {
            lost.add("changed the features of " + Hostlist.fold(featured));
        }
        Map<String, String> states = earlier.context().partitions().stream()
                .collect(toMap(Partition::name, partition -> partition.setting("State"), (a, b) -> a));
        now.context().partitions().stream()
                .filter(partition ->
                        !states.isEmpty() && !partition.setting("State").equals(states.get(partition.name())))
                .forEach(partition -> lost.add(
                        "set the partition " + Words.printable(partition.name()) + " " + partition.setting("State")));
        return Optional.of(lost)
                .filter(all -> !all.isEmpty())
                .map(all -> "Someone else has " + String.join(" and ", all)
                        + " meanwhile, and a reconfigure could take that back.");
    }

    /** The jobs that have come onto a step's cards since the plan's reading. */
    public static Optional<String> newJobs(Step.OnGpus step, NodeScan scan, Cluster now, Cluster earlier) {
        Function<Cluster, List<String>> jobs = cluster -> cluster.node(scan.node()).stream()
                .flatMap(node -> step.order(false).gpus().stream()
                        .flatMap(index -> CardUsers.jobs(cluster.config(), node, scan, index).stream()))
                .distinct()
                .toList();
        List<String> known = jobs.apply(earlier);
        return Optional.of(jobs.apply(now).stream()
                        .filter(job -> !known.contains(job))
                        .toList())
                .filter(fresh -> !fresh.isEmpty())
                .map(fresh -> "It is in use now by " + Words.some(fresh, 6) + ", so it is left alone.");
    }
}
