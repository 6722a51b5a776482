package gresdeck.model.doctor;

import static java.util.stream.Collectors.partitioningBy;

import gresdeck.model.config.check.Finding;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the doctor found, the worst and most costly first. */
public record Report(Instant at, List<Diagnosis> findings, List<Diagnosis> muted, List<Unchecked> unchecked) {
    /** Rules that could not run for lack of data. Without nodes, it concerns the whole cluster. */
    public record Unchecked(List<String> rules, List<String> nodes, String reason) {
        public String sentence() {
            return String.join(", ", rules)
                    + (nodes.isEmpty() ? "" : " on " + Words.shortened(Hostlist.fold(nodes), 120)) + ": "
                    + Words.printable(reason);
        }
    }

    public Report muting(Set<String> keys) {
        Map<Boolean, List<Diagnosis>> split = all().stream()
                .sorted(Doctor.WORST_FIRST)
                .collect(partitioningBy(found -> keys.containsAll(found.muteKeys())));
        return new Report(at, split.getOrDefault(false, List.of()), split.getOrDefault(true, List.of()), unchecked);
    }

    public Assessment assessment() {
        return Coverage.read(at, Duration.ZERO)
                .without(unchecked.stream().map(Unchecked::sentence).toList())
                .assess(!findings.isEmpty(), at);
    }

    public List<Diagnosis> all() {
        return Stream.concat(findings.stream(), muted.stream()).toList();
    }

    /** Such as "1 error, 2 warnings · 7 GPUs affected". A GPU counts once. */
    public String summary() {
        Map<String, Set<Integer>> gpus = new HashMap<>();
        for (Diagnosis found : findings) {
            found.gpus()
                    .forEach((node, indices) ->
                            gpus.computeIfAbsent(node, key -> new HashSet<>()).addAll(indices));
        }
        int count = gpus.values().stream().mapToInt(Set::size).sum();
        return Finding.tally(findings.stream().map(Diagnosis::finding).toList(), assessment())
                + (count == 0 ? "" : " · " + Words.count(count, "GPU") + " affected");
    }

    /** The findings about single nodes. Those about a whole partition would mark every node of it. */
    public Map<String, List<Diagnosis>> byNode() {
        Map<String, List<Diagnosis>> byNode = new HashMap<>();
        for (Diagnosis found : findings) {
            for (String node : found.subject().isEmpty() ? found.finding().nodes() : List.<String>of()) {
                byNode.computeIfAbsent(node, key -> new ArrayList<>()).add(found);
            }
        }
        return byNode;
    }
}
