package gresdeck.model.place;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When a request would find room, if jobs ran to their limits and nothing else started. */
final class StartEstimate {
    private static final int MAX_RESERVATION_TIMES = 16;

    private StartEstimate() {}

    /** Empty if it never would: a job without a limit, a drained node or a lasting reservation is in the way. */
    static Optional<Instant> of(Pool pool, Request request) {
        List<Job> ending = pool.cluster.jobs().stream()
                .filter(job -> job.isOnNodes() && job.latestEnd().isPresent())
                .sorted(Comparator.comparing(StartEstimate::end))
                .toList();
        // Room only grows between two times at which a reservation begins or ends, so each such span is searched alone.
        List<Instant> times = Stream.of(List.of(pool.now), pool.reservationTimes(), List.of(Instant.MAX))
                .flatMap(List::stream)
                .toList();
        Pool left = pool;
        int ended = 0;
        for (int i = 0; i < Math.min(MAX_RESERVATION_TIMES, times.size() - 1); i++) {
            Instant next = times.get(i + 1);
            List<Job> inSpan = ending.stream()
                    .skip(ended)
                    .takeWhile(job -> !end(job).isAfter(next))
                    .toList();
            Optional<Instant> found = earliestStart(left.at(times.get(i)), request, inSpan);
            if (found.isPresent()) {
                return found;
            }
            left = left.withoutJobs(inSpan);
            ended += inSpan.size();
        }
        return Optional.empty();
    }

    private static Optional<Instant> earliestStart(Pool pool, Request request, List<Job> ending) {
        if (Allocator.place(pool, request).starts()) {
            return Optional.of(pool.now);
        }
        if (!Allocator.place(pool.withoutJobs(ending), request).starts()) {
            return Optional.empty();
        }
        Pool before = pool;
        int tooFew = 0;
        int enough = ending.size();
        while (enough - tooFew > 1) {
            int middle = (tooFew + enough) / 2;
            Pool after = before.withoutJobs(ending.subList(tooFew, middle));
            if (Allocator.place(after, request).starts()) {
                enough = middle;
            } else {
                tooFew = middle;
                before = after;
            }
        }
        Instant time = end(ending.get(enough - 1));
        // By then the job's own limit may reach into a reservation.
        return Optional.of(time)
                .filter(later -> Allocator.place(pool.withoutJobs(ending).at(later), request)
                        .starts());
    }

    private static Instant end(Job job) {
        return job.latestEnd().orElseThrow();
    }

    static String enoughIsFree(Instant time, Instant now) {
        return " By Gresdeck's estimate from time limits, enough is free by " + Times.clock(time, now) + ".";
    }
}
