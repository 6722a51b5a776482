package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A ledger as stacked bars of the GPUs held on average, for the window and the report to draw.
 *
 * @param keys those of the largest rows, and then "others" if there are more
 * @param ticks the marks of the vertical axis, from 0 to its top
 */
public record UsageChart(List<String> keys, List<Bar> bars, List<Double> ticks) {
    public static final String OTHERS = "others";
    private static final int MOST_KEYS = 7;
    private static final int MOST_MARKS = 8;

    /**
     * One part of the period. All amounts are GPUs on average.
     *
     * @param held one for each key
     * @param capacity 0 where it is not known
     * @param mark the text of the time axis at its start; empty for most
     */
    public record Bar(Period period, List<Double> held, double lost, double capacity, String mark) {
        public double total() {
            return held.stream().mapToDouble(gpus -> gpus).sum();
        }
    }

    /** With a filter, the cluster's capacity and losses are left out. */
    public static UsageChart of(PeriodUsage usage, Ledger.By by) {
        Ledger ledger = usage.ledger(by);
        Optional<Downtime> downtime =
                usage.downtime().filter(unused -> usage.filter().isEmpty());
        List<List<Ledger.Row>> groups = new ArrayList<>(
                ledger.rows().stream().limit(MOST_KEYS).map(List::of).toList());
        List<String> keys =
                new ArrayList<>(groups.stream().map(group -> group.get(0).key()).toList());
        if (ledger.rows().size() > MOST_KEYS) {
            groups.add(ledger.rows().subList(MOST_KEYS, ledger.rows().size()));
            keys.add(OTHERS);
        }
        boolean marksDays = usage.period().hours() > 48;
        List<Period> round = ledger.bars().stream()
                .filter(bar ->
                        bar.from().atZone(ZoneId.systemDefault()).toLocalTime().toSecondOfDay()
                                        % (marksDays ? 86_400 : 3600)
                                == 0)
                .toList();
        int every = Math.max(1, (round.size() + MOST_MARKS - 1) / MOST_MARKS);
        DateTimeFormatter format = DateTimeFormatter.ofPattern(marksDays ? "EEE d MMM" : "EEE HH:mm", Locale.ENGLISH)
                .withZone(ZoneId.systemDefault());
        List<Bar> bars = IntStream.range(0, ledger.bars().size())
                .mapToObj(index -> {
                    Period part = ledger.bars().get(index);
                    return new Bar(
                            part,
                            groups.stream()
                                    .map(group -> group.stream()
                                                    .mapToDouble(
                                                            row -> row.byBar().get(index))
                                                    .sum()
                                            / part.hours())
                                    .toList(),
                            downtime.map(known -> known.lostHours(part)).orElse(0.0) / part.hours(),
                            downtime.map(known -> known.capacityHours(part)).orElse(0.0) / part.hours(),
                            round.contains(part) && round.indexOf(part) % every == 0 ? format.format(part.from()) : "");
                })
                .toList();
        return new UsageChart(
                keys,
                bars,
                ticks(bars.stream()
                        .mapToDouble(bar -> Math.max(bar.capacity(), bar.total() + bar.lost()))
                        .max()
                        .orElse(0)));
    }

    /** At most six round steps that reach the highest value. */
    private static List<Double> ticks(double highest) {
        double power = Math.pow(10, Math.floor(Math.log10(Math.max(1, highest / 5))));
        double step = DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * power)
                .filter(one -> 5 * one >= highest)
                .findFirst()
                .orElse(10 * power);
        return IntStream.rangeClosed(0, (int) Math.max(1, Math.ceil(highest / step - 1e-9)))
                .mapToObj(index -> index * step)
                .toList();
    }

    public double top() {
        return ticks.get(ticks.size() - 1);
    }

    /** The values of a bar, one in each line. */
    public String describe(Bar bar) {
        Stream<String> held = IntStream.range(0, keys.size())
                .filter(index -> bar.held().get(index) > 0)
                .mapToObj(index -> Words.printable(keys.get(index)) + ": "
                        + Ledger.hours(bar.held().get(index)));
        return Stream.of(
                        Stream.of(
                                "From " + Times.minute(bar.period().from()) + ", on average",
                                Ledger.hours(bar.total())
                                        + (bar.capacity() > 0 ? " of " + Math.round(bar.capacity()) : "")
                                        + " GPUs held"),
                        held,
                        Stream.of("down or drained: " + Ledger.hours(bar.lost()))
                                .filter(unused -> bar.lost() > 0))
                .flatMap(lines -> lines)
                .collect(joining("\n"));
    }
}
