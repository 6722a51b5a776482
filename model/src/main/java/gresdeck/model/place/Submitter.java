package gresdeck.model.place;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Qos;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A request with its association and QOS in one partition, on a cluster that enforces them. */
record Submitter(Accounting accounting, Association association, Qos qos) {
    static boolean isNeeded(RunningConfig config) {
        return !config.get("AccountingStorageEnforce").matches("(?i)|none|0");
    }

    /** Empty also where the cluster does not enforce associations, or they are not known. */
    static Optional<Submitter> ifNeeded(Pool pool, JobNeeds needs) {
        return pool.facts
                .accounting()
                .value()
                .filter(known -> isNeeded(pool.cluster.config()))
                .flatMap(known -> of(known, needs));
    }

    /** Empty if the user has no such association, or there is no such QOS. */
    static Optional<Submitter> of(Accounting accounting, JobNeeds needs) {
        Request request = needs.request;
        return association(accounting, needs)
                .flatMap(association -> accounting
                        .qos(request.has("qos") ? request.get("qos") : association.qosWithoutOption())
                        .map(qos -> new Submitter(accounting, association, qos)));
    }

    private static Optional<Association> association(Accounting accounting, JobNeeds needs) {
        return accounting.association(
                accounting.userName(needs.request.get("uid")), needs.request.get("account"), needs.partition.name());
    }

    static String whyNone(Accounting accounting, JobNeeds needs) {
        Request request = needs.request;
        return association(accounting, needs).isPresent()
                ? "The user has no default QOS, so name one."
                : "The user " + Words.quoted(request.get("uid")) + " has no association"
                        + (request.has("account") ? " with the account " + Words.quoted(request.get("account")) : "")
                        + ".";
    }

    Optional<Placement> objection(Pool pool, JobNeeds needs) {
        String partition = needs.partition.name();
        if (pool.cluster.config().get("AccountingStorageEnforce").matches(".*(qos|all).*")
                && !association.qos().contains(qos.name())) {
            return Optional.of(Placement.refused(
                    partition,
                    "The " + association.label() + " may not use " + qos.label() + ", only "
                            + Words.printable(String.join(", ", association.qos())) + "."));
        }
        if (qos.has("RequiresReservation") && !needs.request.has("reservation")) {
            return Optional.of(Placement.refused(partition, qos.label() + " is only for jobs in a reservation."));
        }
        List<String> accounts = needs.version.atLeast(23, 2)
                ? accounting.lineage(association).stream()
                        .map(Association::account)
                        .toList()
                : List.of(association.account());
        return notAllowed(pool, needs, "Accounts", accounts, "AccountNotAllowed")
                .or(() -> notAllowed(pool, needs, "Qos", List.of(qos.name()), "QOSNotAllowed"));
    }

    private static Optional<Placement> notAllowed(
            Pool pool, JobNeeds needs, String what, List<String> names, String code) {
        Partition partition = needs.partition;
        boolean allowsAll = partition.setting("Allow" + what).matches("|ALL");
        String key = (allowsAll ? "Deny" : "Allow") + what;
        if (Collections.disjoint(Words.items(Words.lower(partition.setting(key))), names) == allowsAll) {
            return Optional.empty();
        }
        String reason = "The partition does not admit the " + (what.equals("Qos") ? "QOS " : "account ")
                + Words.quoted(names.get(0)) + " (" + key + "=" + Words.printable(partition.setting(key)) + ").";
        return Optional.of(
                PartitionRules.isEnforced(pool)
                        ? Placement.refused(partition.name(), reason)
                        : Placement.waits(partition.name(), code, reason + Placement.NEVER_STARTS));
    }
}
