package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a change to the nodes does to capacity and to the jobs that wait. */
public final class Impact {
    /** Each job costs a few dozen placements, so a larger cluster has fewer of them looked at. */
    private static final int MAX_JOBS_TIMES_NODES = 20_000;

    private Impact() {}

    public static List<String> describe(Pool before, Pool after, String fate) {
        List<String> sentences = new ArrayList<>();
        Map<String, Long> had = capacity(before);
        Map<String, Long> has = capacity(after);
        String lost = had.entrySet().stream()
                .filter(kind -> has.getOrDefault(kind.getKey(), 0L) < kind.getValue())
                .map(kind -> (kind.getValue() - has.getOrDefault(kind.getKey(), 0L)) + " of " + kind.getValue() + " "
                        + kind.getKey())
                .collect(joining(", "));
        if (!lost.isEmpty()) {
            sentences.add(Words.printable(lost) + " " + fate + ".");
        }
        List<Job> waiting = before.cluster.jobs().stream()
                .filter(job -> job.isPending() && WaitExplanation.isAboutResources(job))
                .toList();
        int maxJobs = Math.max(3, Math.min(50, MAX_JOBS_TIMES_NODES / Math.max(1, before.resources.length)));
        Pool emptyBefore = before.afterAllJobs();
        Pool emptyAfter = after.afterAllJobs();
        for (Job job : waiting.subList(0, Math.min(maxJobs, waiting.size()))) {
            try {
                Request request = JobRequest.of(job);
                String name = "Waiting " + job.mention();
                if (!Allocator.place(emptyBefore, request).starts()) {
                    continue;
                }
                Optional<Instant> startBefore = StartEstimate.of(before, request);
                Optional<Instant> startAfter = StartEstimate.of(after, request);
                if (!Allocator.place(emptyAfter, request).starts()) {
                    sentences.add(name + " could not start at all after this change.");
                } else if (startBefore.isPresent()
                        && startAfter
                                .filter(time -> !time.isAfter(startBefore.get()))
                                .isEmpty()) {
                    sentences.add(name + " would be delayed"
                            + startAfter
                                    .map(time -> " by up to " + Times.span(Duration.between(startBefore.get(), time)))
                                    .orElse(", with no end in sight")
                            + ".");
                }
            } catch (BadInputException unreadable) {
                sentences.add("The request of waiting job " + job.label() + " could not be read.");
            }
        }
        if (waiting.size() > maxJobs) {
            sentences.add("Only " + maxJobs + " of the " + waiting.size() + " waiting jobs were looked at.");
        }
        return sentences;
    }

    private static Map<String, Long> capacity(Pool pool) {
        return Stream.of(pool.afterAllJobs().resources)
                .filter(free -> free.inService)
                .flatMap(free -> free.node.gres().configured().stream())
                .filter(item -> item.isGpu() || item.isShared())
                .collect(toMap(
                        item -> item.isGpu()
                                ? requireNonNullElse(item.type(), "untyped GPUs")
                                : item.name().equals("mps") ? "MPS shares" : "shards",
                        GresItem::count,
                        Long::sum,
                        LinkedHashMap::new));
    }
}
