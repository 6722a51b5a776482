package gresdeck.model.change.reservation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes and the time of a reservation.
 *
 * @param start null for at once
 * @param access Slurm's settings that say who may use it, its flags, and what else it has
 */
public record Window(List<String> nodes, @Nullable Instant start, long minutes, List<String> access) {
    /** With IGNORE_JOBS, Slurm accepts it although running jobs overlap. It ends none of them. */
    static final List<String> FOR_MAINTENANCE = List.of("Users=root", "Flags=MAINT,IGNORE_JOBS");

    static Optional<Window> named(String name, Cluster cluster) {
        return cluster.context().reservations().stream()
                .filter(found -> found.name().equals(name))
                .findFirst()
                .map(Window::of);
    }

    private static Window of(Reservation found) {
        // Slurm prints these two flags, and refuses them as input.
        List<String> access = Stream.of(
                        "Users",
                        "Accounts",
                        "Groups",
                        "Flags",
                        "PartitionName",
                        "Comment",
                        "MaxStartDelay",
                        "Licenses",
                        "Features",
                        "BurstBuffer",
                        "NodeName")
                .map(key -> key + "=" + found.settings().getOrDefault(key, "").replaceAll(",?(SPEC|ALL)_NODES", ""))
                .filter(setting -> !setting.matches("\\w+=(\\(null\\))?"))
                .toList();
        return new Window(
                found.nodes(),
                found.start(),
                found.start() == null || found.end() == null
                        ? 0
                        : Duration.between(found.start(), found.end()).toMinutes(),
                access);
    }

    boolean isMaintenance() {
        return hasFlag("MAINT");
    }

    Audience audience() {
        UnaryOperator<String> value = key -> access.stream()
                .filter(setting -> setting.startsWith(key))
                .map(setting -> setting.substring(key.length()))
                .collect(joining());
        return Audience.parse(value.apply("Users="), value.apply("Accounts="));
    }

    boolean hasFlag(String flag) {
        return access.stream().anyMatch(setting -> setting.matches("Flags=.*\\b" + flag + "\\b.*"));
    }

    /** NodeName= shows in one that holds single cores. */
    boolean canBeRestored() {
        return access.stream().noneMatch(setting -> setting.matches("(Features|BurstBuffer|NodeName)=.*"));
    }

    Instant endIfMadeAt(Instant now) {
        return requireNonNullElse(start, now).plus(Duration.ofMinutes(minutes));
    }

    boolean isOver(Cluster cluster) {
        return !endIfMadeAt(cluster.slurmTime()).isAfter(cluster.slurmTime());
    }

    boolean isMetBy(Window found) {
        return Set.copyOf(nodes).equals(Set.copyOf(found.nodes))
                && minutes == found.minutes
                && (start == null || start.equals(found.start));
    }

    String describe() {
        return Hostlist.fold(nodes) + " for " + Times.slurmLimit(Duration.ofMinutes(minutes)) + " from "
                + (start == null ? "now" : Times.minute(start))
                + (isMaintenance() ? "" : ", for " + audience().describe());
    }

    /** As Slurm would show it, if it was made at that time. */
    public Reservation asReservation(String name, Instant made) {
        Instant begin = requireNonNullElse(start, made);
        return new Reservation(
                name,
                nodes,
                begin,
                begin.plus(Duration.ofMinutes(minutes)),
                access.stream()
                        .collect(toMap(
                                setting -> setting.replaceFirst("=.*", ""),
                                setting -> setting.replaceFirst(".*?=", ""))));
    }
}
