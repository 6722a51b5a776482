package gresdeck.model.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.health.CardEvent;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Downtime;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.UsageChart;
import gresdeck.model.usage.Waits;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/** The account of a period as one page that needs no other file and no script. */
public final class HtmlReport {
    private static final int MOST_ROWS = 15;

    private final StringBuilder page = new StringBuilder();
    private final PeriodUsage usage;

    private HtmlReport(PeriodUsage usage) {
        this.usage = usage;
    }

    /** The cards' events are empty where there is no record of the cards. */
    public static String of(String cluster, PeriodUsage usage, Optional<List<CardEvent>> cardEvents) {
        HtmlReport report = new HtmlReport(usage);
        report.hours();
        report.waits();
        report.nodes();
        report.cards(cardEvents);
        Map<String, String> parts = Map.of(
                "title",
                text("GPU report: " + cluster),
                "period",
                text(Times.minute(usage.period().from()) + " to "
                        + Times.minute(usage.period().until()) + " (" + ZoneId.systemDefault() + ")"
                        + (usage.filter().isEmpty() ? "" : ". Only the jobs that match " + usage.filter())),
                "body",
                report.page.toString());
        return Pattern.compile("\\{\\{(\\w+)}}")
                .matcher(Resources.text(HtmlReport.class, "report.html"))
                .replaceAll(name -> Matcher.quoteReplacement(parts.getOrDefault(name.group(1), "")));
    }

    /** Every text passes through here. */
    static String text(String value) {
        return StringEscapeUtils.escapeXml10(Words.printableLines(value));
    }

    private void add(String tag, String value) {
        page.append('<')
                .append(tag)
                .append('>')
                .append(text(value))
                .append("</")
                .append(tag.split(" ", 2)[0])
                .append(">\n");
    }

    private void figures(List<PeriodUsage.Figure> figures) {
        page.append("<div class=\"figures\">\n");
        for (PeriodUsage.Figure figure : figures) {
            page.append("<div>");
            add("span", figure.name());
            add("b", figure.value());
            add("span", figure.remark());
            page.append("</div>\n");
        }
        page.append("</div>\n");
    }

    /** The first {@code words} columns hold text, and the others numbers. */
    private <T> void table(int words, List<String> headings, List<T> items, Function<T, List<String>> cells) {
        page.append("<table>\n");
        row("th", words, headings);
        items.stream().limit(MOST_ROWS).forEach(item -> row("td", words, cells.apply(item)));
        page.append("</table>\n");
        if (items.size() > MOST_ROWS) {
            add("p class=\"fine\"", (items.size() - MOST_ROWS) + " more rows are left out.");
        }
    }

    private void row(String tag, int words, List<String> cells) {
        page.append("<tr>");
        IntStream.range(0, cells.size())
                .forEach(column -> add(tag + (column < words ? "" : " class=\"n\""), cells.get(column)));
        page.append("</tr>\n");
    }

    private static String heading(Enum<?> key) {
        return key.name().charAt(0) + Words.lower(key.name().substring(1));
    }

    private void hours() {
        usage.notesFor(Ledger.By.USER).forEach(note -> add("p class=\"note\"", note));
        add("h2", "GPU-hours");
        figures(usage.figures());
        page.append(SvgCharts.held(UsageChart.of(usage, Ledger.By.ACCOUNT)));
        add(
                "p class=\"fine\"",
                "Held: allocated to jobs. Used: the part that was measured, weighted by its load. Lost: on nodes that were down or drained. "
                        + usage.statesSentence());
        page.append("<div class=\"columns\">\n");
        for (Ledger.By by : List.of(Ledger.By.ACCOUNT, Ledger.By.TYPE, Ledger.By.USER)) {
            Ledger ledger = usage.ledger(by);
            page.append("<section>");
            table(
                    1,
                    List.of(heading(by), "Held", "Share", "Load"),
                    ledger.rows(),
                    row -> List.of(
                            row.key(),
                            Ledger.hours(row.gpuHours()),
                            PeriodUsage.percent(row.gpuHours() / ledger.gpuHours()),
                            row.load().share().map(PeriodUsage::percent).orElse("–")));
            page.append("</section>\n");
        }
        page.append("</div>\n");
        List<Ledger.Waste> waste =
                usage.ledger(Ledger.By.USER).waste().stream().limit(5).toList();
        if (!waste.isEmpty()) {
            add("h3", "The jobs that left most GPU-hours idle");
            table(
                    3,
                    List.of("Job", "User", "Nodes", "Load", "Idle GPU-hours"),
                    waste,
                    one -> List.of(
                            one.run().label(),
                            one.run().user(),
                            Words.shortened(one.run().nodeList(), 60),
                            one.percent(),
                            Ledger.hours(one.idleHours())));
        }
    }

    private void waits() {
        add("h2", "Waits");
        Waits byType = usage.waits(Waits.By.TYPE);
        figures(PeriodUsage.figures(byType));
        if (byType.hasSplit()) {
            page.append(SvgCharts.waits(byType.rows().stream()
                    .filter(row -> row.hoursWithFreeGpus() + row.hoursWithoutFreeGpus() > 0)
                    .limit(8)
                    .toList()));
            add("p class=\"fine\"", Waits.SPLIT_ADVICE);
        }
        for (Waits.By by : List.of(Waits.By.TYPE, Waits.By.SIZE, Waits.By.ACCOUNT, Waits.By.PARTITION, Waits.By.USER)) {
            table(
                    1,
                    List.of(
                            heading(by),
                            "Started",
                            "Median",
                            "95th percentile",
                            "Still waiting",
                            "Cancelled",
                            "Longest of those"),
                    usage.waits(by).rows(),
                    Waits.Row::cells);
        }
    }

    private void nodes() {
        add("h2", "The worst nodes");
        List<List<Downtime.Outage>> nodes =
                usage.downtime().map(Downtime::byNode).orElse(List.of());
        if (nodes.isEmpty()) {
            add(
                    "p",
                    usage.downtime().isEmpty()
                            ? "When nodes were down is not known."
                            : "slurmdbd has no node as down or drained in this period.");
            return;
        }
        table(
                2,
                List.of("Node", "Reasons", "Outages", "Jobs ended", "Lost GPU-hours"),
                nodes,
                all -> List.of(
                        all.get(0).event().node(),
                        Words.some(
                                all.stream()
                                        .map(outage ->
                                                Words.shortened(outage.event().reason(), 120))
                                        .distinct()
                                        .toList(),
                                3),
                        Integer.toString(all.size()),
                        Integer.toString(all.stream()
                                .mapToInt(outage -> outage.failures().size())
                                .sum()),
                        Ledger.hours(all.stream()
                                .mapToDouble(Downtime.Outage::gpuHours)
                                .sum())));
    }

    private void cards(Optional<List<CardEvent>> events) {
        add("h2", "The worst cards");
        List<List<CardEvent>> cards = events.orElse(List.of()).stream()
                .filter(event -> event.at().isBefore(usage.period().until()) && event.isFault())
                .sorted(Comparator.comparing(CardEvent::at).reversed())
                .collect(groupingBy(CardEvent::uuid, LinkedHashMap::new, toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(all -> -all.size()))
                .toList();
        if (!cards.isEmpty()) {
            table(
                    3,
                    List.of("Card", "Node", "Latest fault", "Faults"),
                    cards,
                    all -> List.of(
                            all.get(0).uuid(), all.get(0).node(), all.get(0).summary(), Integer.toString(all.size())));
        }
        add(
                "p class=\"fine\"",
                events.isEmpty()
                        ? "Saved output says nothing of the cards."
                        : (cards.isEmpty() ? "No fault is on record for this period. " : "")
                                + "The record has only the faults that this copy of Gresdeck has read on the nodes.");
    }
}
