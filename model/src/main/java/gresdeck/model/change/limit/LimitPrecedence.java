package gresdeck.model.change.limit;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.accounting.Qos;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds where an edited limit has no effect, because another comes first. The accounting is the one after the edit. */
record LimitPrecedence(Accounting accounting, Cluster cluster, LimitTarget target) {
    private static final int NAMED = 6;

    List<String> cautions(List<LimitEdit> edits) {
        LimitOwner owner = target.in(accounting).get(0);
        return edits.stream()
                .flatMap(edit -> owner instanceof Association association
                        ? ofAssociation(association, edit)
                        : ofQos((Qos) owner, edit))
                .toList();
    }

    private Stream<String> ofQos(Qos qos, LimitEdit edit) {
        return qos.has("OverPartQOS") ? Stream.empty() : byPartitions(edit);
    }

    private Stream<String> byPartitions(LimitEdit edit) {
        return cluster.context().partitions().stream()
                .flatMap(partition -> accounting
                        .qos(partition.setting("QoS"))
                        .filter(qos -> !qos.name().equals(target.qos()))
                        .flatMap(qos -> overriding(qos, edit)
                                .map(limit -> "The new " + edit.name() + " has no effect in the partition "
                                        + Words.printable(partition.name()) + ": " + limit + " of its " + qos.label()
                                        + " comes first."))
                        .stream());
    }

    /** On a QOS, MaxJobs and MaxSubmitJobs have other names. */
    private static Optional<Limit> overriding(Qos qos, LimitEdit edit) {
        boolean countsJobs = !edit.kind().existsOn(true);
        return qos.limits().stream()
                .filter(limit -> edit.concerns(limit)
                        || (countsJobs
                                && limit.kind().measure == edit.kind().measure
                                && limit.kind().scope != LimitKind.Scope.GROUP))
                .findFirst();
    }

    private Stream<String> ofAssociation(Association edited, LimitEdit edit) {
        List<Association> below = accounting.associations().stream()
                .filter(one -> accounting.lineage(one).contains(edited))
                .toList();
        Stream<String> byQos = below.stream()
                .filter(one -> !one.user().isEmpty())
                .flatMap(one -> one.qos().stream())
                .distinct()
                .flatMap(name -> accounting.qos(name).stream())
                .flatMap(qos -> overriding(qos, edit)
                        .map(limit ->
                                "The edit has no effect on jobs in " + qos.label() + ": its " + limit + " comes first.")
                        .stream());
        return Stream.of(
                        byQos,
                        byPartitions(edit),
                        edit.kind().scope == LimitKind.Scope.GROUP
                                ? byAccountsAbove(edited, edit)
                                : ofInheritance(edited, below, edit))
                .flatMap(sentences -> sentences);
    }

    private Stream<String> byAccountsAbove(Association edited, LimitEdit edit) {
        return accounting.lineage(edited).stream()
                .skip(1)
                .filter(above -> edit.asIn(above.limits()).isBelow(edit))
                .map(above -> "A lower limit still holds above it: "
                        + edit.asIn(above.limits()).limit() + " of " + above.label() + ".");
    }

    private Stream<String> ofInheritance(Association edited, List<Association> below, LimitEdit edit) {
        Predicate<Association> setsIt =
                one -> accounting.ownLimits(one).stream().anyMatch(edit::concerns);
        List<String> keeping = below.stream()
                .filter(one -> !one.equals(edited) && setsIt.test(one))
                .map(Association::label)
                .toList();
        List<String> unreached = below.stream()
                .filter(one -> !one.user().isEmpty()
                        && !one.account().equals(edited.account())
                        && !Accounting.passesLimitsDown(cluster.config())
                        && accounting.lineage(one).stream()
                                .takeWhile(above -> !above.equals(edited))
                                .noneMatch(setsIt))
                .map(Association::label)
                .toList();
        LimitEdit inherited = edit.asIn(edited.limits());
        return Words.nonEmpty(
                keeping.isEmpty()
                        ? ""
                        : "The edit has no effect on " + Words.some(keeping, NAMED) + ": their own " + edit.name()
                                + " comes first.",
                unreached.isEmpty()
                        ? ""
                        : "Slurm may not apply it to the users of sub-accounts until slurmctld is reconfigured or restarted: "
                                + Words.some(unreached, NAMED) + ". The estimate leaves them as they are.",
                edit.value() == LimitEdit.NONE && inherited.value() != LimitEdit.NONE
                        ? "It then inherits " + inherited.limit() + " from an account above it."
                        : "")
                .stream();
    }
}
