package gresdeck.model.config.check;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.fact.Assessment;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Something that is wrong, risky or unknown.
 *
 * @param nodes empty where it concerns the whole cluster
 * @param file empty where no file is to blame, and then the line is 0
 */
public record Finding(
        String rule, Severity severity, List<String> nodes, String file, int line, String message, String fix) {
    public enum Severity {
        ERROR,
        WARNING,
        NOTE
    }

    static Finding at(ConfigLine line, Severity severity, String rule, String message, String fix) {
        return new Finding(rule, severity, List.of(), line.file().name(), line.number(), message, fix);
    }

    public Finding on(List<String> newNodes) {
        return new Finding(rule, severity, List.copyOf(newNodes), file, line, message, fix);
    }

    public boolean isError() {
        return severity == Severity.ERROR;
    }

    /** Such as "gres.conf:4, gpu[01-02]". */
    public String place() {
        String where = file + (line == 0 ? "" : ":" + line);
        return Words.printable(String.join(", ", Words.nonEmpty(where, Words.shortened(Hostlist.fold(nodes), 80))));
    }

    public String sentence() {
        return (place().isEmpty() ? "" : place() + ": ") + message + " " + fix;
    }

    /** Such as "1 error, 2 warnings". */
    public static String tally(List<Finding> findings, Assessment verdict) {
        Map<Severity, Long> bySeverity =
                findings.stream().collect(groupingBy(Finding::severity, TreeMap::new, counting()));
        String counts = bySeverity.entrySet().stream()
                .map(kind ->
                        Words.count(kind.getValue(), Words.lower(kind.getKey().name())))
                .collect(joining(", "));
        return counts.isEmpty() ? verdict.choose("nothing wrong", "nothing in what could be checked", "") : counts;
    }

    /** Joins findings that differ only in their nodes, and puts the worst first. */
    static List<Finding> merged(Collection<Finding> findings) {
        Map<Finding, List<String>> nodes = new LinkedHashMap<>();
        findings.forEach(finding -> nodes.computeIfAbsent(finding.on(List.of()), key -> new ArrayList<>())
                .addAll(finding.nodes()));
        return nodes.entrySet().stream()
                .map(entry ->
                        entry.getKey().on(entry.getValue().stream().distinct().toList()))
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }
}
