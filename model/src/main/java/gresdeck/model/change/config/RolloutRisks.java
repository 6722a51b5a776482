package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.check.RunningDifferences;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds what a rollout could harm, its own edits and everything else that goes live with them. */
final class RolloutRisks {
    private final PlanBuilder plan;
    private final Cluster cluster;
    private final Draft draft;
    private final RolloutScope scope;
    private final Set<String> gpuNodes;

    RolloutRisks(PlanBuilder plan, Cluster cluster, Draft draft, RolloutScope scope) {
        this.scope = scope;
        this.plan = plan;
        this.cluster = cluster;
        this.draft = draft;
        this.gpuNodes = new LinkedHashSet<>(scope.changedGpus());
    }

    void ofGoingLive(List<String> edited) {
        ofTheFiles(true);
        sideEffects(edited);
        plan.warnAll(ConcernKind.JOBS, EditCautions.awaitedTypes(cluster, draft));
        order();
        lostEpilog();
        returningNodes();
        keptPartitions();
        reopenedPartitions();
    }

    /** An admin may have closed a partition with scontrol. Only an edit of its State opens it again. */
    private void reopenedPartitions() {
        boolean isFolder = draft.edits(ConfigEdit.AdoptAll.class).stream()
                .anyMatch(edit -> !edit.source().isEmpty());
        for (Difference one : scope.differences) {
            List<EditPartition> edits = draft.edits(EditPartition.class).stream()
                    .filter(edit -> edit.name().equals(one.name()))
                    .toList();
            Function<Deployment, String> written = files -> Partitions.written(
                    Partitions.definitions(files.main()).getOrDefault(one.name(), List.of()), "State", "UP");
            if (one.is(Difference.Subject.PARTITION, "State")
                    && (isFolder || !edits.isEmpty())
                    && edits.stream().noneMatch(edit -> edit.values().containsKey("State"))
                    && written.apply(draft.before()).equalsIgnoreCase(written.apply(draft.after()))
                    && written.apply(draft.after()).equalsIgnoreCase("UP")) {
                plan.block(
                        ConcernKind.OTHERS_CHANGE,
                        "Someone has set the partition " + Words.printable(one.name()) + " " + one.before()
                                + ", and this change would open it. Add State=" + one.before()
                                + " to the change, or open it first.");
            }
        }
    }

    /** A restart takes the partitions from the files, also where a reconfigure keeps them. */
    private void keptPartitions() {
        if (!scope.restartsController()
                || draft.adoptsAll()
                || !cluster.config().get("ReconfigFlags").contains("KeepPart")) {
            return;
        }
        Set<String> own = scope.differences.stream()
                .filter(one -> one.subject() == Difference.Subject.PARTITION)
                .map(Difference::name)
                .collect(toSet());
        for (Difference one : RunningDifferences.of(cluster, draft.before())) {
            if (one.subject() == Difference.Subject.PARTITION && !own.contains(one.name())) {
                boolean endsJobs = one.removes(Difference.Subject.PARTITION)
                        && !cluster.jobsIn(one.name()).isEmpty();
                plan.blockOrWarnAll(
                        endsJobs,
                        ConcernKind.OTHERS_CHANGE,
                        List.of("The restart of slurmctld drops what scontrol has set. " + one.sentence()
                                + (endsJobs ? ", which ends its jobs. Write it into slurm.conf." : ".")));
            }
        }
        for (Partition partition : cluster.context().partitions()) {
            List<ConfigLine> lines =
                    Partitions.definitions(draft.after().main()).get(partition.name());
            if (lines != null
                    && !own.contains(partition.name())
                    && !Partitions.written(lines, "State", "UP").equalsIgnoreCase(partition.setting("State"))) {
                plan.block(
                        ConcernKind.OTHERS_CHANGE,
                        "Partition " + Words.printable(partition.name()) + " is " + partition.setting("State")
                                + ", and the restart of slurmctld would change that. Write its state into slurm.conf.");
            }
        }
    }

    void ofOtherRollouts(Set<String> ours) {
        List<String> held = scope.drained().stream()
                .filter(name -> cluster.node(name)
                        .filter(node -> RolloutDrain.isAmongReasonsOf(node) && !ours.contains(name))
                        .isPresent())
                .toList();
        if (!held.isEmpty()) {
            plan.warn(
                    ConcernKind.OTHERS_CHANGE,
                    Hostlist.fold(held)
                            + ": drained by another config change, which may still be running. It stays drained.");
        }
    }

    private void returningNodes() {
        Set<String> leaving = Set.copyOf(scope.leaving);
        boolean returnsAll = Stream.of(
                        cluster.config().get("ReturnToService"),
                        draft.after().main().setting("ReturnToService"))
                .anyMatch("2"::equals);
        List<String> down = ReconfigureLosses.downNodes(cluster, returnsAll).stream()
                .filter(name -> !leaving.contains(name))
                .toList();
        if (!down.isEmpty()) {
            plan.block(
                    ConcernKind.NODE_STATE,
                    "With ReturnToService=2, the reconfigure would put " + Hostlist.fold(down)
                            + " back into service, which is down. Drain it too, which keeps it out.");
        }
    }

    /** What the Prolog has set for a job stays for ever if the Epilog is gone by the time it ends. */
    private void lostEpilog() {
        String ours = requireNonNull(ConfigSet.SCRIPTS.get("Epilog"));
        if (draft.before().main().file(ours).isEmpty()
                || draft.after().main().file(ours).isPresent()) {
            return;
        }
        List<Job> running = Occupancy.ofGpus(
                        cluster, cluster.nodes().stream().map(Node::name).toList())
                .jobs();
        List<Job> served = running.stream()
                .filter(job -> job.request().containsKey("Features")
                        || job.gpuRequest().contains("mps"))
                .toList();
        if (!served.isEmpty()) {
            plan.block(
                    ConcernKind.JOBS,
                    "Without the Epilog, the compute modes and MPS daemons of " + new Occupancy(served, false).names()
                            + " could stay behind. Wait until they have ended.");
        } else if (!running.isEmpty()) {
            plan.warn(
                    ConcernKind.JOBS,
                    "MPS daemons that running jobs asked for by comment will stay behind. Stop them once"
                            + " those jobs have ended.");
        }
    }

    void ofJobsOnTheNodes(boolean whenIdle) {
        waitOrBlock(
                whenIdle,
                scope.gpuNodes,
                nodes -> Occupancy.ofGpus(cluster, nodes),
                "Changing the GPUs of %s could kill or disturb %s. Drain, wait until the GPUs are idle, then apply.");
        waitOrBlock(
                whenIdle,
                scope.emptied,
                nodes -> Occupancy.of(cluster, cluster.require(nodes)),
                (scope.leaving.size() == scope.emptied.size()
                                ? "Removing %s would kill"
                                : "This change of %s could kill")
                        + " %s. Drain, wait until the jobs have ended, then apply.");
        List<String> booting = scope.drained().stream()
                .filter(name -> cluster.node(name)
                        .filter(node -> node.state().has(NodeFlag.POWERING_UP))
                        .isPresent())
                .toList();
        if (!booting.isEmpty()) {
            plan.block(
                    ConcernKind.JOBS,
                    "Draining " + Hostlist.fold(booting)
                            + " while it powers up would requeue its jobs. Wait until it is up.");
        }
    }

    private void waitOrBlock(
            boolean whenIdle, List<String> nodes, Function<List<String>, Occupancy> jobsOn, String refusal) {
        Occupancy holders = jobsOn.apply(nodes);
        if (whenIdle && !holders.isEmpty()) {
            plan.effect("It stops after the drain, and waits for " + holders.names() + ". "
                    + holders.summary(cluster.readAt()) + ". The journal keeps it until you finish or undo it.");
        } else if (!holders.isEmpty()) {
            List<String> busy = nodes.stream()
                    .filter(node -> !jobsOn.apply(List.of(node)).isEmpty())
                    .toList();
            plan.block(
                    ConcernKind.JOBS, refusal.formatted(Hostlist.fold(busy), holders.names()), Remedy.DRAIN_AND_WAIT);
        }
    }

    /** Faults that the edits bring in always block. Faults that were there block if they would now go live. */
    void ofTheFiles(boolean goingLive) {
        Set<List<String>> known = ConfigCheck.run(draft.before(), draft.version()).stream()
                .flatMap(RolloutRisks::keys)
                .collect(toSet());
        boolean controllerTookIt = draft.before().lastRead().hash().equals("Match");
        for (Finding finding : ConfigCheck.run(draft.after(), draft.version())) {
            boolean isNew = !keys(finding).allMatch(known::contains);
            boolean harmless = finding.nodes().isEmpty()
                    ? controllerTookIt
                            && draft.after().main().gresLines().stream()
                                    .noneMatch(line -> line.file().name().equals(finding.file()))
                    : finding.nodes().stream()
                            .noneMatch(name -> gpuNodes.contains(name)
                                    || cluster.node(name)
                                            .filter(node -> node.isAwake()
                                                    && !node.state().has(NodeFlag.INVALID_REG))
                                            .isPresent());
            if (finding.isError() && isNew) {
                plan.block(ConcernKind.CONFIG, "The edit would break the config. " + finding.sentence());
            } else if (finding.isError() && goingLive && !harmless) {
                plan.block(
                        ConcernKind.CONFIG,
                        "The files already hold a fault that a reconfigure would bring live. " + finding.sentence());
            } else if (finding.isError()
                    || (isNew && finding.severity() == Finding.Severity.WARNING)
                    || (finding.rule().equals(ConfigCheck.NOT_IN_TOPOLOGY) && !scope.joining.isEmpty())) {
                plan.warn(ConcernKind.CONFIG, finding.sentence());
            }
        }
        draft.unconfinedRanking().ifPresent(text -> plan.block(ConcernKind.CONFIG, text));
        unreached(goingLive);
        plan.warnAll(ConcernKind.CONFIG, EditCautions.ofTheFiles(draft, List.copyOf(gpuNodes)));
        emptiedPartitions();
    }

    private void emptiedPartitions() {
        Map<String, List<String>> after = Partitions.byNode(draft.after().main());
        Map<String, List<String>> before = Partitions.byNode(draft.before().main());

        List<String> outside =
                scope.joining.stream().filter(name -> !after.containsKey(name)).toList();
        if (!outside.isEmpty()) {
            plan.warnOn(ConcernKind.CONFIG, outside, "in no partition, so it will get no job.");
        }
        Set<String> emptied = before.values().stream().flatMap(List::stream).collect(toCollection(TreeSet::new));
        after.values().forEach(names -> names.forEach(emptied::remove));
        emptied.retainAll(Partitions.definitions(draft.after().main()).keySet());
        for (String name : emptied) {
            List<Job> jobs = cluster.jobs().stream()
                    .filter(job -> job.isPending() && job.partition().equals(name))
                    .toList();
            if (!jobs.isEmpty()) {
                plan.block(
                        ConcernKind.JOBS,
                        "The partition " + name + " would have no node left for " + new Occupancy(jobs, false).names()
                                + ". Move those jobs first.");
            } else {
                plan.warn(ConcernKind.CONFIG, "The partition " + Words.printable(name) + " would have no node left.");
            }
        }
    }

    private static Stream<List<String>> keys(Finding finding) {
        return (finding.nodes().isEmpty() ? List.of("") : finding.nodes())
                .stream().map(node -> List.of(finding.rule(), finding.severity().name(), node));
    }

    private void unreached(boolean goingLive) {
        Deployment now = draft.before();
        List<Deployment.Host> seen = now.hosts().stream()
                .filter(host -> !now.controllers().contains(host.name()))
                .toList();
        boolean central = seen.isEmpty()
                ? cluster.config().lists("SlurmctldParameters", "enable_configless")
                : seen.stream()
                        .allMatch(host -> host.configless() || !host.writers().isEmpty());
        // A Prolog that is named and missing drains its node.
        boolean scripts = draft.changes().keySet().stream()
                        .flatMap(List::stream)
                        .anyMatch(change -> ConfigSet.SCRIPTS.containsValue(change.name())
                                && change.before().equals(ConfigFile.ABSENT))
                && (seen.isEmpty()
                        || seen.stream().anyMatch(host -> !host.writers().containsKey(".")));
        NodesByText blocking = new NodesByText();
        NodesByText passing = new NodesByText();
        Set<String> leaving = Set.copyOf(scope.leaving);
        Set<String> restarted = Set.copyOf(scope.restarted());
        now.unreached().forEach((host, cause) -> {
            if (leaving.contains(host) && !now.controllers().contains(host)) {
                return;
            }
            if (goingLive && restarted.contains(host)) {
                passing.add(host, "Its slurmd must be restarted by hand.");
            }
            boolean needed = scripts
                    || now.controllers().contains(host)
                    || gpuNodes.contains(host)
                    || (!central
                            && (seen.isEmpty()
                                    || (goingLive
                                            && !Occupancy.ofGpus(cluster, List.of(host))
                                                    .isEmpty())));
            (needed ? blocking : passing)
                    .add(
                            host,
                            cause.replace("Cannot reach " + host + " (" + host + " ", "Cannot reach it (")
                                    .replace(" on " + host, " there"));
        });
        blocking.sentences()
                .forEach(sentence -> plan.block(
                        ConcernKind.UNREACHABLE,
                        "Its files must be checked and written, but this cannot be reached. " + sentence));
        passing.sentences()
                .forEach(sentence -> plan.warn(
                        ConcernKind.UNREACHABLE,
                        (central
                                        ? "Its files could not be compared. "
                                        : "It keeps its old copy, as it cannot be reached. ")
                                + sentence));
        List<String> away = cluster.nodes().stream()
                .filter(node -> !node.isAwake()
                        && !leaving.contains(node.name())
                        && (!central || scripts || gpuNodes.contains(node.name())))
                .map(Node::name)
                .toList();
        if (now.isLive() && !away.isEmpty()) {
            plan.warnOn(
                    ConcernKind.UNREACHABLE,
                    away,
                    "down or powered down, so nothing is validated"
                            + (central && !scripts
                                    ? " there."
                                    : " or written there. Bring their copies up to date when they return."));
        }
    }

    private void sideEffects(List<String> edited) {
        Map<String, NodeConfig> after = draft.after().nodes();
        Set<String> own = Set.copyOf(edited);
        Set<String> settled = Stream.of(
                        scope.drained(), scope.nodes(one -> one.key().isEmpty()))
                .flatMap(List::stream)
                .collect(toSet());
        Set<String> emptied = Set.copyOf(scope.emptied);
        for (Finding drift : drifts()) {
            // What this change settles anyway is no side effect.
            List<String> nodes = drift.nodes().stream()
                    .filter(name -> switch (drift.rule()) {
                        case Drift.FEATURES ->
                            !own.contains(name)
                                    || cluster.node(name)
                                            .filter(node -> after.containsKey(name)
                                                    && Set.copyOf(node.features())
                                                            .equals(Set.copyOf(after.get(name)
                                                                    .features())))
                                            .isEmpty();
                        case Drift.STATE -> true;
                        case Drift.STRUCTURE ->
                            !settled.contains(name) || (cluster.node(name).isPresent() && !emptied.contains(name));
                        default -> draft.adoptsAll() || !settled.contains(name);
                    })
                    .toList();
            if (nodes.isEmpty() && !drift.nodes().isEmpty()) {
                continue;
            }
            String said = (nodes.isEmpty() ? "" : Hostlist.fold(nodes) + ": ") + drift.message();
            if (Set.of(Drift.GRES, Drift.STRUCTURE, Drift.STATE).contains(drift.rule())) {
                Occupancy holders = drift.rule().equals(Drift.GRES)
                        ? Occupancy.ofGpus(cluster, nodes)
                        : Occupancy.of(
                                cluster,
                                nodes.stream()
                                        .flatMap(name -> cluster.node(name).stream())
                                        .toList());
                plan.block(
                        ConcernKind.OTHERS_CHANGE,
                        "A reconfigure would also bring an unapplied edit live"
                                + (holders.isEmpty() ? "" : ", and could kill " + holders.names()) + ". " + said + " "
                                + drift.fix());
            } else {
                plan.warnOn(ConcernKind.OTHERS_CHANGE, nodes, drift.message());
            }
        }
        List<String> byDrift = EditCautions.awaitedFeatures(cluster, draft.before());
        EditCautions.awaitedFeatures(cluster, draft.after()).forEach(sentence -> {
            if (byDrift.contains(sentence) && !draft.adoptsAll()) {
                plan.block(
                        ConcernKind.JOBS,
                        sentence + " It was set with scontrol; add it to the files in the same change.");
            } else {
                plan.warn(ConcernKind.JOBS, sentence);
            }
        });
    }

    /** Where all of the files are applied, what Slurm shows of them is among the change's own differences. */
    private List<Finding> drifts() {
        List<Finding> drifts = Drift.find(cluster, draft.before());
        if (draft.adoptsAll()) {
            return Stream.concat(
                            drifts.stream().filter(drift -> drift.rule().equals(Drift.UNAPPLIED)),
                            Drift.ofCopies(cluster, draft.after()).stream())
                    .toList();
        }
        Set<String> own = draft.edits(EditPartition.class).stream()
                .map(EditPartition::name)
                .collect(toSet());
        List<ConfigLine> ownLines = draft.before().main().slurmLines("PartitionName").stream()
                .filter(line -> own.contains(line.get("PartitionName")))
                .toList();
        return drifts.stream()
                .filter(drift -> ownLines.stream()
                        .noneMatch(line -> line.number() == drift.line()
                                && line.file().name().equals(drift.file())))
                .toList();
    }

    private void order() {
        List<String> reordered = draft.reorderedUnconfined();
        if (!reordered.isEmpty()
                && draft.edits().stream()
                        .noneMatch(edit -> edit instanceof ConfigEdit.Rank || edit instanceof ConfigEdit.SetCards)) {
            plan.warn(
                    ConcernKind.CONFIG,
                    Hostlist.fold(reordered)
                            + ": the GPUs would get other IDX than now, as Slurm numbers them by type and"
                            + " then by line. Without ConstrainDevices, jobs may then use another card than"
                            + " the one allocated.");
        }
    }
}
