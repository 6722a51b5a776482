package gresdeck.model.past;

import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;

/** Asks slurmdbd when a node was down or drained, which it knows also for times when Gresdeck was not running. */
public final class NodeEvents {
    private NodeEvents() {}

    public static Query<List<NodeTimeline.Bar>> query(String node, Period period) {
        Function<Instant, String> time = instant -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                instant.truncatedTo(ChronoUnit.SECONDS).atOffset(ZoneOffset.UTC));
        return new Query<>(
                "sacctmgr-show-event.txt",
                config -> Query.commandIf(
                        config.hasSlurmdbd(),
                        "This cluster has no slurmdbd, so Slurm keeps no record of when nodes were down.",
                        "sacctmgr",
                        "-nP",
                        "show",
                        "event",
                        "Event=Node",
                        "Cluster=" + config.get("ClusterName"),
                        "Nodes=" + node,
                        "Start=" + time.apply(period.from()),
                        "End=" + time.apply(period.until()),
                        "format=Start,End,State,Reason"),
                List.of("events"),
                text -> text.lines()
                        .filter(line -> !line.isBlank())
                        .map(line -> outage(line, period.until()))
                        .toList(),
                Duration.ZERO);
    }

    private static NodeTimeline.Bar outage(String line, Instant now) {
        String[] cells = line.split("\\|", 4);
        try {
            if (cells.length == 4) {
                Instant end = cells[1].matches("Unknown|None|")
                        ? now
                        : LocalDateTime.parse(cells[1]).toInstant(ZoneOffset.UTC);
                return new NodeTimeline.Bar(
                        new Period(LocalDateTime.parse(cells[0]).toInstant(ZoneOffset.UTC), end),
                        "",
                        Words.lower(cells[2]) + " (" + cells[3] + "), from slurmdbd");
            }
        } catch (DateTimeException e) {
            throw new BadInputException(
                    "The output of 'sacctmgr show event' has a time that cannot be read: " + Words.quoted(line), e);
        }
        throw new BadInputException(
                "The output of 'sacctmgr show event' has a line that cannot be read: " + Words.quoted(line));
    }
}
