package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.Usage;
import gresdeck.model.cluster.Job;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The jobs that run while the queue is played forward, and what they use of the limits and mean to dependencies. */
final class RunningJobs {
    private final Pool pool;
    private final NodeCalendar calendar;
    private final Map<Long, Job> jobs = new LinkedHashMap<>();
    private final TreeMap<Long, List<Job>> byEnd = new TreeMap<>();
    private final Map<Long, Charge> charges = new HashMap<>();

    /** By job or array: how many of its tasks wait, how many run, and when the last one started. */
    private final Map<String, Long> waiting = new HashMap<>();

    private final Map<String, Long> running = new HashMap<>();
    private final Map<String, Long> lastStart = new HashMap<>();

    /** By label, for a dependency on one task of an array. */
    private final Map<String, Long> taskEnds = new HashMap<>();

    private @Nullable Usage usage;
    private long usageTime;

    RunningJobs(NodeCalendar calendar) {
        this.calendar = calendar;
        pool = calendar.pool;
        for (Job job : pool.jobs()) {
            if (job.isPending()) {
                waiting.merge(WaitingTask.familyOf(job), Charge.arrayTasks(job), Long::sum);
            } else if (job.isOnNodes()) {
                add(job, job.label());
            } else if (job.timing().start() != null) {
                lastStart.merge(WaitingTask.familyOf(job), job.timing().start().getEpochSecond(), Math::max);
            }
        }
    }

    List<Job> all() {
        return List.copyOf(jobs.values());
    }

    NavigableSet<Long> ends() {
        return byEnd.navigableKeySet();
    }

    List<Job> dueAt(long now) {
        return byEnd.headMap(now, true).values().stream().flatMap(List::stream).toList();
    }

    void start(Job run, String label) {
        waiting.merge(WaitingTask.familyOf(run), -1L, Long::sum);
        add(run, label);
    }

    private void add(Job job, String label) {
        jobs.put(job.id(), job);
        taskEnds.put(label, calendar.endOf(job));
        byEnd.computeIfAbsent(calendar.endOf(job), key -> new ArrayList<>()).add(job);
        running.merge(WaitingTask.familyOf(job), 1L, Long::sum);
        lastStart.merge(
                WaitingTask.familyOf(job),
                requireNonNullElse(job.timing().start(), pool.now).getEpochSecond(),
                Math::max);
        pool.facts
                .accounting()
                .value()
                .flatMap(accounting -> Charge.of(job, accounting, pool.cluster, pool.now))
                .ifPresent(charge -> charges.put(job.id(), charge));
        usage = null;
    }

    void end(Job job, boolean isRequeued) {
        jobs.remove(job.id());
        charges.remove(job.id());
        byEnd.computeIfPresent(calendar.endOf(job), (end, ending) -> {
            ending.removeIf(one -> one.id() == job.id());
            return ending.isEmpty() ? null : ending;
        });
        running.merge(WaitingTask.familyOf(job), -1L, Long::sum);
        waiting.merge(WaitingTask.familyOf(job), isRequeued ? 1L : 0L, Long::sum);
        usage = null;
    }

    /** The limit that keeps a job with this charge from starting now. */
    Optional<LimitUse> limitOn(Charge charge, long now) {
        if (usage == null || usageTime != now) {
            Instant time = Instant.ofEpochSecond(now);
            usage = new Usage(
                    pool.facts.accounting().value().orElseThrow(),
                    pool.cluster.config(),
                    charges.values().stream().map(one -> one.at(time)));
            usageTime = now;
        }
        return usage.brokenBy(charge).stream()
                .filter(use -> use.limit().kind().measure != LimitKind.Measure.SUBMITTED)
                .findFirst();
    }

    long runningOf(Job array) {
        return running.getOrDefault(WaitingTask.familyOf(array), 0L);
    }

    /** When the term is met, as far as that is certain by now. Jobs are taken to succeed, so afternotok never is. */
    long metAt(Dependency.Term term, Job job, List<WaitingTask> queue) {
        boolean hasStarted = waiting.getOrDefault(term.family(), 0L) <= 0;
        Predicate<Job> isNamesake = other -> other.id() != job.id()
                && other.name().equals(job.name())
                && other.user().equals(job.user());
        return switch (term.kind()) {
            case "after" ->
                hasStarted
                                && !term.family().contains("_")
                                && (term.delay() == 0 || lastStart.containsKey(term.family()))
                        ? lastStart.getOrDefault(term.family(), 0L) + term.delay()
                        : NodeCalendar.NEVER;
            case "afterany", "afterok", "afterburstbuffer" ->
                term.family().contains("_")
                        ? taskEnds.getOrDefault(term.family(), NodeCalendar.NEVER)
                        : hasStarted && running.getOrDefault(term.family(), 0L) <= 0 ? 0 : NodeCalendar.NEVER;
            case "singleton" ->
                jobs.values().stream().anyMatch(isNamesake)
                                || queue.stream()
                                        .anyMatch(other -> other.job.id() < job.id() && isNamesake.test(other.job))
                        ? NodeCalendar.NEVER
                        : 0;
            default -> NodeCalendar.NEVER;
        };
    }
}
