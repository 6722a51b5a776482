package gresdeck.model.place;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.queue.Licence;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Whether a request's licences exist, and are neither in use nor reserved. */
final class Licences {
    private Licences() {}

    /** The totals by name, from Slurm's list or else from slurm.conf. */
    private static Map<String, Long> totals(Pool pool) {
        return pool.facts
                .licences()
                .value()
                .map(all -> all.stream().collect(toMap(Licence::name, Licence::total, Long::sum)))
                .orElseGet(() -> Licence.counts(pool.cluster.config().get("Licenses")));
    }

    /** Without Slurm's list, the database may hold further licences. */
    static boolean areKnown(Pool pool, Request request) {
        RunningConfig config = pool.cluster.config();
        return !request.get("licenses").matches(".*[|(].*")
                && (pool.facts.licences().value().isPresent()
                        || (config.isKnown() && !config.hasSlurmdbd())
                        || totals(pool).keySet().containsAll(asked(request).keySet()));
    }

    private static Map<String, Long> asked(Request request) {
        return Licence.counts(request.get("licenses"));
    }

    static Optional<String> refusal(Pool pool, Request request) {
        if (!request.has("licenses") || !areKnown(pool, request)) {
            return Optional.empty();
        }
        Map<String, Long> totals = totals(pool);
        return asked(request).entrySet().stream()
                .filter(one -> one.getValue() > totals.getOrDefault(one.getKey(), 0L))
                .findFirst()
                .map(one -> totals.containsKey(one.getKey())
                        ? "The cluster has only " + totals.get(one.getKey()) + " of the licence "
                                + Words.quoted(one.getKey()) + "."
                        : "There is no licence " + Words.quoted(one.getKey()) + ".");
    }

    static Optional<String> shortage(Pool pool, JobNeeds needs) {
        return asked(needs.request).entrySet().stream()
                .flatMap(one -> shortage(pool, needs, one.getKey(), one.getValue()).stream())
                .findFirst();
    }

    private static Optional<String> shortage(Pool pool, JobNeeds needs, String name, long asked) {
        ToLongFunction<Job> held = job -> Licence.counts(job.field("Licenses")).getOrDefault(name, 0L);
        List<Job> holders = pool.jobs().stream()
                .filter(job -> job.isOnNodes() && held.applyAsLong(job) > 0)
                .sorted(Comparator.comparing(job -> job.latestEnd().orElse(Instant.MAX)))
                .toList();
        long total = totals(pool).getOrDefault(name, 0L);
        long used = holders.stream().mapToLong(held).sum();
        String need = "It needs " + asked + " of the licence " + Words.quoted(name) + ", and ";
        if (used + asked <= total) {
            return reserved(pool, needs, name, total - used - asked).map(need::concat);
        }
        Optional<Instant> free = Optional.empty();
        for (long missing = used + asked - total, i = 0; missing > 0 && i < holders.size(); i++) {
            missing -= held.applyAsLong(holders.get((int) i));
            free = holders.get((int) i).latestEnd();
        }
        return Optional.of(need + used + " of "
                + total + " are in use by " + new Occupancy(holders, false).names() + "."
                + free.map(time -> LimitCheck.enoughIsFree(time, pool.now)).orElse(""));
    }

    /** Slurm sets all of a reservation's licences aside, even while its own jobs use them. */
    private static Optional<String> reserved(Pool pool, JobNeeds needs, String name, long spare) {
        ToLongFunction<Reservation> count = one ->
                Licence.counts(one.settings().getOrDefault("Licenses", "")).getOrDefault(name, 0L);
        Instant end =
                needs.request.minTime.or(() -> needs.time).map(pool.now::plus).orElse(Instant.MAX);
        List<Reservation> others = pool.cluster.context().reservations().stream()
                .filter(one -> count.applyAsLong(one) > 0
                        && !one.name().equals(needs.request.get("reservation"))
                        && one.overlaps(pool.now, end))
                .toList();
        long reserved = others.stream().mapToLong(count).sum();
        return reserved <= spare
                ? Optional.empty()
                : Optional.of(reserved + " of " + totals(pool).get(name) + " are reserved within its time limit. "
                        + others.get(0).sentence(pool.now));
    }
}
