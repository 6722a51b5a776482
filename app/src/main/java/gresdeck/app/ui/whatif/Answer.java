package gresdeck.app.ui.whatif;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import gresdeck.app.console.WhatIf;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Node;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Placement;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The forecasts for a question, and the data that they were computed from. */
record Answer(
        WhatIf basis,
        Scenario scenario,
        Pool pool,
        List<Request> requests,
        Scenario.Result result,
        List<String> onQueue) {
    List<Forecast> forecasts() {
        return result.forecasts();
    }

    List<Placement> placements() {
        return forecasts().stream().map(Forecast::placement).toList();
    }

    List<Node> gpuNodes() {
        return basis.gpuNodesOf(forecasts());
    }

    /** The index of the first job that waits, is refused or may fail. The last job if there is none. */
    int firstProblem() {
        return IntStream.range(0, forecasts().size())
                .filter(i -> !forecasts().get(i).placement().starts()
                        || !forecasts().get(i).unusable().isEmpty())
                .findFirst()
                .orElse(forecasts().size() - 1);
    }

    /** Such as "3 start, 1 waits". */
    String tally() {
        Map<Placement.Outcome, Long> counts =
                placements().stream().collect(groupingBy(Placement::outcome, TreeMap::new, counting()));
        StringJoiner text = new StringJoiner(", ");
        counts.forEach((outcome, count) ->
                text.add(count + " " + Words.lower(outcome.name()).replaceFirst(count == 1 ? "$" : "s$", "")));
        return text.toString();
    }

    Optional<String> lastNode() {
        return placements().stream()
                .flatMap(placement -> placement.allocations().stream())
                .map(Allocation::node)
                .reduce((first, second) -> second);
    }
}
