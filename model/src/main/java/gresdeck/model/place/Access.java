package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Association;
import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Who may use a partition or a reservation. */
record Access(Pool pool, JobNeeds needs, Optional<Submitter> submitter) {
    /** A refusal, or "unknown" where it depends on who submits and that cannot be told. */
    Optional<Placement> objection() {
        Partition partition = needs.partition;
        String user = user();
        boolean isRoot = user.matches("root|0");
        if (partition.isOn("RootOnly") && !isRoot) {
            return user.isEmpty()
                    ? unknown("Only root may submit to the partition (RootOnly). Name the user with --uid.")
                    : refused("Only root may submit to the partition (RootOnly).");
        }
        if (partition.isOn("DisableRootJobs") && isRoot) {
            return refused("The partition takes no jobs from root (DisableRootJobs).");
        }
        List<String> allowed = Words.items(partition.setting("AllowGroups").replaceFirst("^ALL$", ""));
        boolean knowsGroups = needs.request.has(Request.GROUPS);
        if (!isRoot
                && knowsGroups
                && !allowed.isEmpty()
                && Collections.disjoint(allowed, Words.items(needs.request.get(Request.GROUPS)))) {
            return refused("The partition admits only members of " + Words.printable(String.join(", ", allowed))
                    + " (AllowGroups).");
        }
        Stream<String> untestable = Stream.concat(
                Stream.of("AllocNodes"),
                Stream.concat(
                        isRoot || knowsGroups ? Stream.of() : Stream.of("AllowGroups"),
                        submitter.isPresent()
                                ? Stream.of()
                                : Stream.of("AllowAccounts", "DenyAccounts", "AllowQos", "DenyQos")));
        return untestable
                .filter(key -> !partition.setting(key).matches("|ALL"))
                .findFirst()
                .flatMap(key -> unknown("It depends on who submits, or from where: the partition has " + key + "="
                        + Words.printable(partition.setting(key)) + "."))
                .or(this::toReservation);
    }

    private String user() {
        return submitter.map(one -> one.association().user()).orElse(needs.request.get("uid"));
    }

    private Optional<Placement> toReservation() {
        return pool.cluster.context().reservations().stream()
                .filter(one -> one.name().equals(needs.request.get("reservation")))
                .findFirst()
                .flatMap(reservation -> {
                    Function<String, List<String>> listed =
                            key -> Words.items(reservation.settings().getOrDefault(key, ""));
                    List<String> accounts = submitter.stream()
                            .flatMap(one -> one.accounting().lineage(one.association()).stream())
                            .map(Association::account)
                            .toList();
                    String rule = "The reservation is for "
                            + Stream.of("Users", "Groups", "Accounts")
                                    .filter(key -> !listed.apply(key).isEmpty())
                                    .map(key -> key + "=" + Words.printable(String.join(",", listed.apply(key))))
                                    .collect(joining(" and "))
                            + ".";
                    if (user().isEmpty()
                            || !listed.apply("Groups").isEmpty()
                            || (accounts.isEmpty() && !listed.apply("Accounts").isEmpty())) {
                        return unknown("It depends on who submits. " + rule
                                + (user().isEmpty() ? " Name the user with --uid." : ""));
                    }
                    return admits(listed.apply("Users"), List.of(user())) && admits(listed.apply("Accounts"), accounts)
                            ? Optional.empty()
                            : refused(rule);
                });
    }

    /** A list names either those who may or, each with a minus, those who may not. */
    private static boolean admits(List<String> list, List<String> names) {
        return list.stream().allMatch(item -> item.startsWith("-"))
                ? names.stream().noneMatch(name -> list.contains("-" + name))
                : !Collections.disjoint(list, names);
    }

    private Optional<Placement> refused(String reason) {
        return Optional.of(Placement.refused(needs.partition.name(), reason));
    }

    private Optional<Placement> unknown(String reason) {
        return Optional.of(Placement.unknown(needs.partition.name(), reason));
    }
}
