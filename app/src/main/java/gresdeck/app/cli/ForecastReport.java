package gresdeck.app.cli;

import gresdeck.model.cluster.Job;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Placement;
import gresdeck.model.text.Words;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A forecast as text or JSON. */
final class ForecastReport {
    private record UnusableJson(String node, int index, String kind, String detail) {
        static UnusableJson of(Forecast.Unusable gpu) {
            return new UnusableJson(
                    gpu.node(),
                    gpu.index(),
                    gpu.obstacle().kind().id(),
                    gpu.obstacle().detail());
        }
    }

    private ForecastReport() {}

    static Map<String, Object> json(Forecast forecast, List<String> moreNotes) {
        Placement placement = forecast.placement();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("outcome", Words.lower(placement.outcome().name()));
        json.put(
                "nodes",
                placement.allocations().stream()
                        .map(on ->
                                ordered("name", on.node(), "gpus", on.claims().keySet()))
                        .toList());
        json.put("unusable", forecast.unusable().stream().map(UnusableJson::of).toList());
        json.put("partition", placement.partition());
        json.put("reason", placement.reason());
        json.put("reasonCode", placement.code());
        json.put("preempts", placement.preempts().stream().map(Job::label).toList());
        json.put(
                "passedOver",
                forecast.passedOver().stream()
                        .map(passed -> ordered("nodes", passed.nodes(), "reason", passed.reason()))
                        .toList());
        json.put("change", forecast.change());
        json.put("estimatedStart", forecast.start().map(Instant::toString).orElse(""));
        forecast.withoutPlugins().ifPresent(other -> json.put("withoutPlugins", json(other, List.of())));
        json.put(
                "notes",
                Stream.concat(forecast.notes().stream(), moreNotes.stream()).toList());
        return json;
    }

    private static Map<String, Object> ordered(String firstKey, Object first, String secondKey, Object second) {
        Map<String, Object> pair = new LinkedHashMap<>(Map.of(firstKey, first));
        pair.put(secondKey, second);
        return pair;
    }

    static void print(PrintWriter out, Forecast asked, List<String> moreNotes) {
        Forecast forecast = asked.withoutPlugins().orElse(asked);
        forecast.placement()
                .allocations()
                .forEach(on -> out.println("  " + Words.printable(on.node()) + ": CPU IDs " + on.cpuIds()
                        + " (estimated), " + Words.memory(on.memoryMiB())));
        if (!forecast.change().isEmpty()) {
            out.println("To start now: " + forecast.change());
        }
        if (!forecast.passedOver().isEmpty()) {
            out.println("Passed over:");
        }
        forecast.passedOver().forEach(passed -> out.println("  " + Words.printable(passed.sentence())));
        Stream.concat(forecast.notes().stream(), moreNotes.stream())
                .forEach(note -> out.println("Note: " + Words.printable(note)));
    }
}
