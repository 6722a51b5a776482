package gresdeck.model.change.config;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.accounting.Charge;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.queue.Licence;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What each difference does to running and waiting jobs. Whatever would end one is a blocker, and names the way through. */
record JobRisks(Cluster cluster, Draft draft, RolloutScope scope) {
    private static final long DEFAULT_ARRAY_SIZE = 1001;

    /** The causes that no drain removes. */
    static List<String> endedJobs(Cluster cluster, Draft draft, RolloutScope scope) {
        JobRisks risks = new JobRisks(cluster, draft, scope);
        return Stream.of(
                        scope.differences.stream().flatMap(one -> risks.whyItEndsJobs(one).stream()),
                        risks.askingForLeavingNodes().stream(),
                        risks.newPreemption().stream(),
                        risks.lostReservations(),
                        risks.reservedLicences())
                .flatMap(causes -> causes)
                .distinct()
                .toList();
    }

    void addTo(PlanBuilder plan) {
        plan.blockAll(ConcernKind.JOBS, endedJobs(cluster, draft, scope));
        for (Difference one : scope.differences) {
            Need need = scope.need(one);
            plan.row(new Plan.Row(one.sentence(), need.describe(), effectOf(one)));
            if (need.restart() == Need.Restart.BY_HAND) {
                plan.block(
                        ConcernKind.CONFIG,
                        "With another " + one.key()
                                + ", the daemons can lose each other, their jobs or their saved state, and no rollback could reach them. Make that change by hand, with no job left and Slurm stopped.");
            } else if (!need.isKnown()) {
                plan.warn(
                        ConcernKind.CONFIG,
                        "Gresdeck does not know what "
                                + (one.subject() == Subject.FILE
                                        ? "a change of " + one.name()
                                        : Words.printable(one.key()))
                                + " does to jobs. See Slurm's manual.");
            }
        }
        scope.differences.forEach(one -> caution(one).ifPresent(text -> plan.warn(ConcernKind.JOBS, text)));
        unlessEmpty(
                        jobs(job -> job.isHeld() && job.reason().equals("BadConstraints")),
                        jobs -> "Slurm holds " + jobs
                                + " as BadConstraints, and goes on doing so even if this change lets it run. 'scontrol release ID' ends that.")
                .ifPresent(text -> plan.warn(ConcernKind.JOBS, text));
        Set<String> leaving = Set.copyOf(scope.leaving);
        for (Reservation reservation : cluster.context().reservations()) {
            List<String> lost =
                    reservation.nodes().stream().filter(leaving::contains).toList();
            if (!lost.isEmpty() && lost.size() < reservation.nodes().size()) {
                plan.blockOrWarnAll(
                        !Collections.disjoint(lost, scope.deletedDynamicNodes()),
                        ConcernKind.NODE_STATE,
                        List.of("The reservation " + Words.printable(reservation.name()) + " has " + Hostlist.fold(lost)
                                + ", and would be left with "
                                + Words.count(reservation.nodes().size() - lost.size(), "node")
                                + ". An undo does not give it back."));
            }
        }
    }

    /** For what may harm jobs, in a way that Gresdeck cannot test. */
    private Optional<String> caution(Difference one) {
        if (one.is(Subject.SETTING, "Prolog", "PrologSlurmctld", "TaskProlog", "Epilog")
                && !one.after().isEmpty()
                && ConfigSet.SCRIPTS.values().stream().noneMatch(one.after()::endsWith)) {
            return Optional.of("Gresdeck does not run the new " + one.key() + ". If it fails, Slurm "
                    + (one.key().equals("Epilog")
                            ? "drains the node of every job that ends."
                            : "requeues or ends every job that starts."));
        }
        if (one.is(Subject.SETTING, "Licenses")) {
            return unlessEmpty(
                    jobs(job -> (job.isPending() || job.isOnNodes()) && losesAny(one, job.field("Licenses"))),
                    jobs -> "Slurm would no longer have the licences of " + jobs
                            + ", and may start jobs without counting them.");
        }
        if (one.is(Subject.SETTING, "MaxArraySize")) {
            long size = GresText.count(one.after()).orElse(DEFAULT_ARRAY_SIZE);
            return unlessEmpty(
                    jobs(job -> (job.isPending() || job.isOnNodes())
                            && Charge.taskIndices(job.label().replaceFirst("_(\\d+)$", "_[$1]"))
                                    .anyMatch(index -> index >= size)),
                    jobs -> "The indices of " + jobs
                            + " lie above the new MaxArraySize. They can then be cancelled or changed only by the array's own id.");
        }
        if (one.removes(Subject.PARTITION)) {
            return Partitions.definitions(draft.after().main()).entrySet().stream()
                    .filter(other -> Partitions.written(other.getValue(), "Alternate", "")
                            .equals(one.name()))
                    .findFirst()
                    .map(other -> "The partition " + Words.printable(other.getKey()) + " still names "
                            + Words.printable(one.name()) + " as its Alternate.");
        }
        return mayShutOut(one)
                ? unlessEmpty(
                        jobs(job -> job.isPending() && job.namesPartition(one.name())),
                        jobs -> "A waiting job that breaks the new " + one.key() + " of " + Words.printable(one.name())
                                + " never starts. That is not tested for " + jobs + ".")
                : Optional.empty();
    }

    private static boolean mayShutOut(Difference one) {
        return one.subject() == Subject.PARTITION
                && !one.after().isEmpty()
                && one.key().matches("(?i)(Allow|Deny|Max(?!Time)|Min).*|RootOnly|ReqResv|QOS");
    }

    private static String names(List<Job> jobs) {
        return new Occupancy(jobs, false).names();
    }

    private List<Job> jobs(Predicate<Job> test) {
        return cluster.jobs().stream().filter(test).toList();
    }

    private Optional<String> whyItEndsJobs(Difference one) {
        if (one.removes(Subject.PARTITION)) {
            return unlessEmpty(
                    cluster.jobsIn(one.name()),
                    jobs -> "Without the partition " + Words.printable(one.name()) + ", Slurm would end " + jobs
                            + ". A new name counts as another partition. Set it State=DRAIN, move the waiting jobs with 'scontrol update JobId=ID Partition=OTHER', and let the running ones end.");
        }
        if (one.is(Subject.SETTING, "OverTimeLimit") || one.is(Subject.PARTITION, "OverTimeLimit")) {
            long minutes = one.after().matches("(?i)unlimited|infinite")
                    ? Integer.MAX_VALUE
                    : GresText.count(one.after()).orElse(0);
            return unlessEmpty(
                    jobs(job -> job.isOnNodes()
                            && (one.subject() == Subject.SETTING || job.namesPartition(one.name()))
                            && job.limitEnd()
                                    .filter(end -> end.isBefore(cluster.slurmTime())
                                            && end.plus(Duration.ofMinutes(minutes - 1))
                                                    .isBefore(cluster.slurmTime()))
                                    .isPresent()),
                    jobs -> "The new OverTimeLimit would end " + jobs
                            + ", which is past its time limit. Raise that limit first, or let it end.");
        }
        if (one.is(Subject.SETTING, "GresTypes")) {
            List<String> dropped = Words.items(one.before()).stream()
                    .filter(type -> !Words.items(one.after()).contains(type))
                    .toList();
            return unlessEmpty(
                    jobs(job -> (job.isOnNodes() || job.isPending())
                            && job.requestedGres().stream().anyMatch(item -> dropped.contains(item.name()))),
                    jobs -> "Without " + String.join(",", dropped)
                            + " in GresTypes, Slurm cannot restore the request of " + jobs
                            + ". Cancel those jobs, or let them end.");
        }
        if (one.is(Subject.SETTING, "SelectType", "AccountingStorageEnforce")) {
            return unlessEmpty(
                    jobs(Job::isPending),
                    jobs -> "With another " + one.key() + ", Slurm may also drop or hold waiting jobs: " + jobs
                            + ". Set the partitions State=DRAIN, and let the queue empty.");
        }
        if (one.is(Subject.SETTING, "MaxJobCount")
                && GresText.count(one.after()).orElse(10_000) < cluster.jobs().size()) {
            return Optional.of("Slurm has " + Words.count(cluster.jobs().size(), "job")
                    + ", more than the new MaxJobCount. Let the queue shrink first.");
        }
        return Optional.empty();
    }

    private static Optional<String> unlessEmpty(List<Job> jobs, UnaryOperator<String> sentence) {
        return jobs.isEmpty() ? Optional.empty() : Optional.of(sentence.apply(names(jobs)));
    }

    private Optional<String> askingForLeavingNodes() {
        return unlessEmpty(
                RequireNodesIdle.askingFor(cluster, scope.leaving),
                jobs -> "Slurm would end " + jobs + ", which asks for a node of " + Hostlist.fold(scope.leaving)
                        + " by name. Cancel it, or run 'scontrol update JobId=ID ReqNodeList='.");
    }

    private Stream<String> lostReservations() {
        Set<String> leaving = Set.copyOf(scope.leaving);
        List<String> partitions = scope.deletedPartitions();
        return cluster.context().reservations().stream()
                .filter(one -> (!one.nodes().isEmpty() && leaving.containsAll(one.nodes()))
                        || partitions.contains(one.settings().getOrDefault("PartitionName", "")))
                .map(one -> "The reservation " + Words.printable(one.name())
                        + " would lose all of its nodes or its partition"
                        + unlessEmpty(
                                        jobs(job -> job.field("Reservation").equals(one.name())
                                                && (job.isPending() || job.isOnNodes())),
                                        ", and has "::concat)
                                .orElse("")
                        + ". Delete or change it first.");
    }

    /** Slurm deletes a reservation whose licences it no longer has, and holds that reservation's jobs. */
    private Stream<String> reservedLicences() {
        return scope.differences.stream()
                .filter(one -> one.is(Subject.SETTING, "Licenses"))
                .flatMap(one -> cluster.context().reservations().stream()
                        .filter(reservation ->
                                losesAny(one, reservation.settings().getOrDefault("Licenses", "")))
                        .map(reservation -> "The reservation " + Words.printable(reservation.name())
                                + " would lose its licences, and Slurm then deletes it. Delete or change it first."));
    }

    /** Licences that slurm.conf never had are in the database. */
    private static boolean losesAny(Difference licences, String wanted) {
        return Licence.counts(wanted).entrySet().stream()
                .anyMatch(one -> Licence.counts(licences.before()).containsKey(one.getKey())
                        && one.getValue() > Licence.counts(licences.after()).getOrDefault(one.getKey(), 0L));
    }

    /** A waiting job that may preempt under the new files, and could not before, would end a running one at once. */
    private Optional<String> newPreemption() {
        if (scope.differences.stream().noneMatch(one -> one.key().matches("(?i)Preempt.*|Priority(Tier)?|Nodes"))) {
            return Optional.empty();
        }
        PreemptionRules before = new PreemptionRules(draft.before().main());
        PreemptionRules after = new PreemptionRules(draft.after().main());
        Set<String> waitingIn = jobs(job -> job.isPending() && !job.isHeld()).stream()
                .flatMap(job -> Words.items(job.partition()).stream())
                .collect(toSet());
        return unlessEmpty(
                jobs(job -> job.isOnNodes()
                        && waitingIn.stream()
                                .anyMatch(partition -> after.lets(partition, job) && !before.lets(partition, job))),
                jobs -> "Waiting jobs could then preempt " + jobs
                        + ", which they cannot now. Hold the waiting jobs, or let the running ones end.");
    }

    String effectOf(Difference one) {
        if (whyItEndsJobs(one).isPresent()) {
            return "would end jobs";
        }
        Need need = scope.need(one);
        if (need.drain() != Need.Drain.NONE) {
            List<String> nodes = need.drain() == Need.Drain.CLUSTER ? scope.emptied : one.names();
            Occupancy there = need.drain() == Need.Drain.GPU_JOBS
                    ? Occupancy.ofGpus(cluster, nodes)
                    : Occupancy.of(
                            cluster,
                            nodes.stream()
                                    .flatMap(name -> cluster.node(name).stream())
                                    .toList());
            return there.isEmpty()
                    ? "no job is in the way"
                    : (there.hidden() ? "jobs" : Words.count(there.jobs().size(), "job")) + " must end first";
        }
        if (!need.isKnown() || need.restart() == Need.Restart.BY_HAND) {
            return need.isKnown() ? "may lose all jobs" : "not known";
        }
        if (one.key().isEmpty() && one.subject() != Subject.TOPOLOGY) {
            return one.adds(Subject.NODE)
                    ? "takes jobs once it is verified"
                    : one.removes(Subject.PARTITION) ? "it has no job" : "none";
        }
        return one.subject() == Subject.PARTITION
                ? onPartition(one)
                : "running jobs go on; it applies to those that start later";
    }

    private String onPartition(Difference one) {
        List<Job> waiting =
                cluster.jobsIn(one.name()).stream().filter(Job::isPending).toList();
        String running = cluster.jobsIn(one.name()).size() > waiting.size() ? "running jobs go on; " : "";
        if (one.is(Subject.PARTITION, "MaxTime")) {
            Optional<Duration> most = Times.isLimit(one.after()) ? Times.limit(one.after()) : Optional.empty();
            List<Job> tooLong = waiting.stream()
                    .filter(job -> most.isPresent()
                            && job.timing().limit() != null
                            && job.timing().limit().compareTo(most.get()) > 0)
                    .toList();
            return running
                    + (tooLong.isEmpty() ? "no waiting job asks for more" : names(tooLong) + " would wait for ever");
        }
        if (waiting.isEmpty()
                || (one.is(Subject.PARTITION, "State") && one.after().matches("(?i)DOWN|INACTIVE"))) {
            return running
                    + (waiting.isEmpty()
                            ? "no job waits there"
                            : Words.count(waiting.size(), "waiting job") + " cannot start");
        }
        return running
                + (one.key().matches("(?i)Def.*")
                        ? "only new jobs get it"
                        : (mayShutOut(one) ? "it may shut out " : "it applies to ")
                                + Words.count(waiting.size(), "waiting job"));
    }
}
