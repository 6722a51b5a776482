package gresdeck.model.place;

import gresdeck.model.accounting.Qos;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for one change of one option that lets a request start now, trying the least painful first. */
record SmallestChange(Pool pool, Request request, long id) {
    /** Empty if no single change does. */
    static Optional<Advice> find(Pool pool, Request request, long id) {
        SmallestChange search = new SmallestChange(pool, request, id);
        return Stream.<Supplier<Optional<Advice>>>of(
                        search::memory,
                        search::time,
                        () -> search.fewer("cpus-per-task"),
                        () -> search.fewer("cpus-per-gpu"),
                        () -> search.without("exclusive"),
                        () -> search.without("gres-flags"),
                        () -> search.without("switches"),
                        () -> search.without("exclude"),
                        () -> search.without("nodelist"),
                        () -> search.without("constraint"),
                        search::otherType,
                        search::otherPartition,
                        search::fewerGpus,
                        search::otherQos,
                        () -> search.fewer("ntasks"),
                        () -> search.fewer("nodes"))
                .map(Supplier::get)
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Optional<Advice> suggestIfStarts(String option, @Nullable String value) {
        Placement changed = Prediction.of(pool, request.with(option, value), id);
        // Advice that costs another user a job is left to the admin.
        if (!changed.starts() || !changed.preempts().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                option,
                value,
                Words.printable(
                        value == null
                                ? "drop --" + option
                                : (request.options.containsKey(option) ? "use" : "add") + " --" + option + "="
                                        + value)));
    }

    /** The largest number up to the given one with which it starts. */
    private Optional<Advice> largest(String option, long max, LongFunction<String> value) {
        if (max < 1 || suggestIfStarts(option, value.apply(1)).isEmpty()) {
            return Optional.empty();
        }
        long works = 1;
        for (long fails = max + 1; fails - works > 1; ) {
            long middle = (works + fails) / 2;
            if (suggestIfStarts(option, value.apply(middle)).isPresent()) {
                works = middle;
            } else {
                fails = middle;
            }
        }
        return suggestIfStarts(option, value.apply(works));
    }

    private Optional<Advice> memory() {
        String option = request.memoryPerCpu.isPresent()
                ? "mem-per-cpu"
                : request.memoryPerGpu.isPresent() ? "mem-per-gpu" : "mem";
        JobNeeds needs = Allocator.needs(pool, request).get(0);
        long gpus = Math.max(
                1,
                needs.demands.stream()
                        .filter(Request.Demand::isGpu)
                        .mapToLong(Request.Demand::count)
                        .sum());
        // A job that names no memory is offered its GPUs' fair part of a node, so that it leaves room for the next.
        long proportionalMiB = IntStream.of(pool.members(needs.partition.name()))
                .mapToObj(position -> pool.resources[position])
                .mapToLong(free -> free.node.capacity().usableMiB() * gpus / Math.max(gpus, free.used.length))
                .max()
                .orElse(0);
        long max = request.options.containsKey(option) && needs.memoryMiB > 0 ? needs.memoryMiB : proportionalMiB;
        return largest(option, max / 1024, gibibytes -> gibibytes + "G");
    }

    private Optional<Advice> time() {
        Duration limit = Allocator.needs(pool, request).get(0).time.orElse(Duration.ofDays(365));
        // Whole hours or ten minutes, so that the advice still holds when it is followed.
        return largest("time", limit.toHours(), hours -> hours + ":00:00")
                .or(() -> largest("time", Math.min(5, limit.toMinutes() / 10), tens -> "0:" + tens + "0:00"));
    }

    private Optional<Advice> fewer(String option) {
        return largest(option, JobNeeds.number(request.get(option).split("-")[0]) - 1, Long::toString);
    }

    private Optional<Advice> without(String option) {
        return request.options.containsKey(option) ? suggestIfStarts(option, null) : Optional.empty();
    }

    private Optional<String> gpuOption() {
        return Stream.of("gres", "gpus", "gpus-per-node", "gpus-per-task")
                .filter(request.options::containsKey)
                .findFirst()
                .filter(option -> request.demands.size() == 1);
    }

    /** The only demand of a request that has a {@link #gpuOption}. */
    private Request.Demand demand() {
        return request.demands.get(0);
    }

    private String gpuValue(String option, @Nullable String type, long count) {
        return (option.equals("gres") ? demand().name() + ":" : "") + (type == null ? "" : type + ":") + count;
    }

    private Optional<Advice> otherType() {
        return gpuOption()
                .filter(option -> demand().type() != null)
                .flatMap(option -> pool.typesOf(demand().name()).stream()
                        .flatMap(type -> suggestIfStarts(option, gpuValue(option, type, demand().count())).stream())
                        .findFirst());
    }

    private Optional<Advice> otherPartition() {
        return pool.partitionNames().stream()
                .flatMap(name -> suggestIfStarts("partition", name).stream())
                .findFirst();
    }

    private Optional<Advice> fewerGpus() {
        return gpuOption()
                .flatMap(option ->
                        largest(option, demand().count() - 1, count -> gpuValue(option, demand().type(), count)));
    }

    private Optional<Advice> otherQos() {
        return pool.facts.accounting().value().stream()
                .flatMap(accounting -> accounting.allQos().stream())
                .sorted(Comparator.comparingLong(Qos::priority))
                .limit(20)
                .flatMap(qos -> suggestIfStarts("qos", qos.name())
                        .map(advice -> new Advice(
                                advice.option(),
                                advice.value(),
                                advice.text() + (canBePreempted(qos) ? ", whose jobs can be preempted" : "")))
                        .stream())
                .findFirst();
    }

    private boolean canBePreempted(Qos qos) {
        return pool.cluster.config().get("PreemptType").contains("qos")
                && pool.facts.accounting().value().stream()
                        .flatMap(accounting -> accounting.allQos().stream())
                        .anyMatch(other -> other.preempts().contains(qos.name()));
    }
}
