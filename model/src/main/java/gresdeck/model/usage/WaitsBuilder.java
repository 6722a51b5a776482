package gresdeck.model.usage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Adds up the waits of a period window by window, for several keys at once. */
final class WaitsBuilder {
    private static final class Sums {
        final IntStream.Builder seconds = IntStream.builder();
        long waiting;
        long cancelled;
        long longestUnstarted = -1;
        double all;
        double withFree;
        double withoutFree;

        Waits.Row row(String key) {
            int[] sorted = seconds.build().toArray();
            Arrays.sort(sorted);
            int count = sorted.length;
            Optional<int[]> any = Optional.of(sorted).filter(unused -> count > 0);
            return new Waits.Row(
                    key,
                    count,
                    any.map(waits -> Duration.ofSeconds(((long) waits[(count - 1) / 2] + waits[count / 2]) / 2)),
                    any.map(waits -> Duration.ofSeconds(waits[(int) ((95L * count + 99) / 100) - 1])),
                    waiting,
                    cancelled,
                    Optional.of(Duration.ofSeconds(longestUnstarted)).filter(wait -> !wait.isNegative()),
                    all / 3600,
                    withFree / 3600,
                    withoutFree / 3600);
        }
    }

    private static final List<String> SIZES =
            List.of("1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs", "9-16 GPUs", "17-32 GPUs", "33-64 GPUs", "over 64 GPUs");

    private final Period period;
    private final FreeGpus free;
    private final Map<Waits.By, Map<String, Sums>> sums = new EnumMap<>(Waits.By.class);
    private final Sums total = new Sums();
    private boolean hasSplit;

    WaitsBuilder(Cluster cluster, Set<Waits.By> keys, Period period) {
        this.period = period;
        free = new FreeGpus(cluster, period);
        hasSplit =
                free.isKnown() && cluster.config().get("AccountingStorageTRES").matches("|.*gres/gpu.*");
        keys.forEach(by -> sums.put(by, new HashMap<>()));
    }

    /** The runs are all of the window, whichever waits are counted. The events are empty if they are not known. */
    void add(List<Wait> waits, List<Run> runs, Optional<List<NodeEvent>> events, Period window) {
        boolean isLast = !window.until().isBefore(period.until());
        List<Wait> forGpus = new ArrayList<>();
        for (Wait wait : waits) {
            Instant end = wait.end();
            // A job that was cancelled before its begin time never waited, and sacct lists it only for some periods.
            if (!wait.started() && end != null && end.isBefore(requireNonNullElse(wait.eligible(), end))) {
                continue;
            }
            long within = secondsWithin(wait, window);
            boolean isOpen = end == null || end.isAfter(period.until());
            boolean counts = isOpen
                    ? isLast
                            && !requireNonNullElse(wait.eligible(), Instant.MIN).isAfter(period.until())
                    : !requireNonNull(end).isBefore(window.from()) && (isLast || end.isBefore(window.until()));
            if (counts || within > 0) {
                each(wait, sum -> {
                    sum.all += (double) within * wait.tasks();
                    if (counts) {
                        count(sum, wait, isOpen);
                    }
                });
            }
            if (within > 0 && wait.gpus() > 0) {
                forGpus.add(wait);
            }
        }
        hasSplit &= events.isPresent();
        if (hasSplit && !forGpus.isEmpty()) {
            free.begin(window, runs, events.orElseThrow());
            free.judge(forGpus, (wait, share) -> {
                double seconds = (double) secondsWithin(wait, window) * wait.tasks();
                each(wait, sum -> {
                    sum.withFree += seconds * share;
                    sum.withoutFree += seconds * (1 - share);
                });
            });
        }
    }

    private void count(Sums sum, Wait wait, boolean isOpen) {
        long seconds = wait.eligible() == null
                ? -1
                : Math.max(
                        0,
                        (isOpen ? period.until() : requireNonNull(wait.end())).getEpochSecond()
                                - wait.eligible().getEpochSecond());
        if (wait.started() && !isOpen) {
            if (seconds >= 0) {
                sum.seconds.add((int) Math.min(Integer.MAX_VALUE, seconds));
            }
            return;
        }
        sum.waiting += isOpen ? wait.tasks() : 0;
        sum.cancelled += isOpen ? 0 : wait.tasks();
        sum.longestUnstarted = Math.max(sum.longestUnstarted, seconds);
    }

    private static long secondsWithin(Wait wait, Period window) {
        return wait.eligible() == null
                ? 0
                : Math.max(
                        0,
                        Math.min(
                                        window.until().getEpochSecond(),
                                        requireNonNullElse(wait.end(), window.until())
                                                .getEpochSecond())
                                - Math.max(
                                        window.from().getEpochSecond(),
                                        wait.eligible().getEpochSecond()));
    }

    private void each(Wait wait, Consumer<Sums> action) {
        action.accept(total);
        sums.forEach((by, byKey) -> action.accept(byKey.computeIfAbsent(keyOf(by, wait), key -> new Sums())));
    }

    /** The type is the one that the job asked for, or else the one that it got. */
    private static String keyOf(Waits.By by, Wait wait) {
        if ((by == Waits.By.TYPE || by == Waits.By.SIZE) && wait.gpus() == 0) {
            return wait.wanted().isEmpty() ? "no GPU" : "part of a GPU";
        }
        String key = switch (by) {
            case USER -> wait.user();
            case ACCOUNT -> wait.account();
            case PARTITION -> wait.partition();
            case SIZE -> SIZES.get(Math.min(SIZES.size() - 1, Long.SIZE - Long.numberOfLeadingZeros(wait.gpus() - 1)));
            case TYPE -> Wait.typeIn(wait.wanted()).isEmpty() ? Wait.typeIn(wait.got()) : Wait.typeIn(wait.wanted());
        };
        return !key.isEmpty() ? key : by == Waits.By.TYPE ? "any type" : "unknown";
    }

    Map<Waits.By, Waits> build() {
        Waits.Row all = total.row("all");
        Map<Waits.By, Waits> built = new EnumMap<>(Waits.By.class);
        sums.forEach((by, byKey) -> built.put(
                by,
                new Waits(
                        by,
                        byKey.entrySet().stream()
                                .map(sum -> sum.getValue().row(sum.getKey()))
                                .sorted(Comparator.comparingDouble((Waits.Row row) ->
                                                by == Waits.By.SIZE ? SIZES.indexOf(row.key()) : -row.hours())
                                        .thenComparing(Waits.Row::key))
                                .toList(),
                        all,
                        hasSplit)));
        return built;
    }
}
