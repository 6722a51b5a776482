package gresdeck.model.plan;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.gpu.GpuGoal;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.gpu.WantedSettings;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Plans the undo or the completion of a journalled change from how things stand now. What someone else has changed since
 * is left alone.
 */
public final class Replay {
    private final PlanBuilder plan;
    private final JournalEntry entry;
    private final NodesByText moved = new NodesByText();
    private final List<Step> steps;
    private final boolean backwards;

    private Replay(String title, JournalEntry entry, boolean backwards) {
        plan = new PlanBuilder(title);
        this.entry = entry;
        steps = backwards ? entry.attempted() : entry.steps();
        this.backwards = backwards;
    }

    public static Replay undo(JournalEntry entry) {
        return new Replay("Undo: " + entry.title(), entry, true);
    }

    public static Replay finish(JournalEntry entry) {
        return new Replay("Finish: " + entry.title(), entry, false);
    }

    /** The files are read only if the change concerned them. */
    public Plan plan(Cluster cluster, Supplier<Deployment> files) {
        Map<Node, Standing> goals = standingGoals(cluster);
        Map<Node, Step.FeatureLists> features = featureGoals(cluster);
        if (steps.stream().anyMatch(step -> step instanceof Step.WriteFile || step instanceof Step.Reconfigure)) {
            moved.sentences().forEach(plan::warn);
            rollout(cluster, files.get(), goals);
        } else {
            moved.sentences().forEach(goals.isEmpty() && features.isEmpty() ? plan::block : plan::warn);
            StandingPlanner.move(plan, cluster, goals);
        }
        FeaturePlanner.set(plan, cluster, features);
        return plan.build();
    }

    public boolean isAboutGpus() {
        return steps.stream().anyMatch(Step.OnGpus.class::isInstance);
    }

    /** Finishing takes only what has not been done, so that the failed GPUs are retried alone. */
    public Plan planGpus(
            Cluster cluster,
            Wish.SetGpus.Busy busy,
            Function<List<Node>, Map<String, NodeScan>> scanner,
            WantedSettings wanted) {
        Map<GpuOrder, Step.OnGpus> origins = new LinkedHashMap<>();
        (backwards
                        ? steps.stream()
                        : entry.lines().stream()
                                .filter(line -> line.progress() != JournalEntry.Progress.DONE)
                                .map(JournalEntry.Line::step))
                .map(Step.OnGpus.class::cast)
                .forEach(step -> origins.put(step.order(backwards), step));
        List<GpuOrder> orders = origins.keySet().stream()
                .sorted(Comparator.comparing(order -> order.goal().kind() != GpuGoal.Kind.MPS_STOP))
                .toList();
        new GpuPlanner(plan, cluster, busy, wanted)
                .add(
                        orders,
                        scanner,
                        (order, scan) -> isUntouched(requireNonNull(origins.get(order)), order.gpusIn(scan), scan));
        return plan.build();
    }

    /** Whether the GPUs are still at one end of the step or the other. */
    private static boolean isUntouched(Step.OnGpus step, List<Integer> gpus, NodeScan scan) {
        Slot slot = scan.slot(gpus.get(0));
        if (step instanceof Step.SetComputeMode change) {
            return slot.mode()
                    .map(mode -> mode == change.before() || mode == change.after())
                    .orElse(true);
        }
        return !(step instanceof Step.SetMps change)
                || scan.daemonOf(slot)
                        .map(daemon -> Stream.of(change.before(), change.after())
                                .anyMatch(end -> end != null && end.sameAs(daemon.settings())))
                        .orElse(true);
    }

    private Map<Node, Standing> standingGoals(Cluster cluster) {
        Map<Node, Standing> goals = new LinkedHashMap<>();
        Set<String> held = entry.fencedNodes();
        standingsVisited().forEach((name, visited) -> {
            Optional<Node> node = cluster.node(name);
            Standing wanted = visited.get(backwards ? 0 : visited.size() - 1);
            Standing goal = wanted.equals(Standing.FENCED) ? Standing.IN_SERVICE : wanted;
            if (node.isEmpty()) {
                moved.add(name, "no longer in the cluster.");
            } else if (!isAsLeft(node.get(), visited, held)) {
                moved.add(
                        name,
                        "changed since, and now " + Standing.of(node.get()).describe() + ". Left alone.");
            } else if (!goal.equals(Standing.of(node.get()))) {
                goals.put(node.get(), goal);
            }
        });
        return goals;
    }

    /** Every rollout drains with the same reason, so such a drain counts only while this entry has not lifted its own. */
    private static boolean isAsLeft(Node node, List<Standing> visited, Set<String> held) {
        boolean fenced = Rivals.isFenced(node) && visited.contains(Standing.FENCED);
        return fenced ? held.contains(node.name()) : visited.contains(Standing.of(node));
    }

    private Map<Node, Step.FeatureLists> featureGoals(Cluster cluster) {
        Map<Node, Step.FeatureLists> goals = new LinkedHashMap<>();
        for (Step step : steps) {
            if (step instanceof Step.SetFeatures change) {
                Step.FeatureLists goal = backwards ? change.before() : change.after();
                change.nodes().stream()
                        .flatMap(name -> cluster.node(name).stream())
                        .filter(node -> !goal.sameAs(Step.FeatureLists.of(node)))
                        .forEach(node -> {
                            if (Step.FeatureLists.of(node).sameAs(backwards ? change.after() : change.before())) {
                                goals.put(node, goal);
                            } else {
                                moved.add(node.name(), "its features have changed since. Left alone.");
                            }
                        });
            }
        }
        return goals;
    }

    private void rollout(Cluster cluster, Deployment now, Map<Node, Standing> goals) {
        Map<List<Object>, ConfigSet> known = new HashMap<>();
        NodesByText conflicts = new NodesByText();
        Deployment target = now.with(host -> {
            List<FileChange> changes = changesOn(host);
            return known.computeIfAbsent(List.of(host.files(), changes), key -> {
                ConfigSet files = host.files();
                for (FileChange change : changes) {
                    Optional<ConfigSet> changed = change.applyTo(files);
                    if (changed.isEmpty()) {
                        conflicts.add(
                                change.name(),
                                "the same lines have been edited since. Undo the later change first, or make the edit anew.");
                    }
                    files = changed.orElse(files);
                }
                return files;
            });
        });
        if (!conflicts.sentences().isEmpty()) {
            conflicts.sentences().forEach(plan::block);
            return;
        }
        boolean activate =
                steps.stream().anyMatch(step -> step instanceof Step.Reconfigure || step instanceof Step.Restart);
        List<Step.RequireRegistered> checks = entry.steps(Step.RequireRegistered.class);
        List<String> fenced =
                checks.stream().flatMap(check -> check.fenced().stream()).toList();
        List<String> changed = checks.stream()
                .flatMap(check -> check.after().stream())
                .flatMap(expected -> expected.nodes().stream())
                .toList();
        // Files that were never activated may have gone live through somebody's reconfigure since.
        boolean live = activate || !checks.isEmpty();
        Draft draft = new Draft(
                now,
                live ? List.of(new ConfigEdit.Adopt(fenced)) : List.of(),
                target,
                cluster.config().version().orElse(SlurmVersion.NEWEST));
        new RolloutPlanner(plan, cluster, draft).plan(new RolloutPlanner.Manner(live, false, changed, goals));
    }

    private List<FileChange> changesOn(Deployment.Host host) {
        List<FileChange> changes = new ArrayList<>();
        for (Step step : steps) {
            if (step instanceof Step.WriteFile write
                    && write.hosts().contains(host.writerOf(write.change().name()))) {
                changes.add(backwards ? write.change().reversed() : write.change());
            }
        }
        return changes;
    }

    private Map<String, List<Standing>> standingsVisited() {
        Map<String, List<Standing>> visited = new LinkedHashMap<>();
        for (Step step : steps) {
            if (step instanceof Step.SetStanding move) {
                move.nodes()
                        .forEach(node -> visited.computeIfAbsent(node, name -> new ArrayList<>(List.of(move.before())))
                                .add(move.after()));
            }
        }
        return visited;
    }
}
