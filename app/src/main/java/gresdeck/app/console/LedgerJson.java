package gresdeck.app.console;

import gresdeck.connectors.store.StoredJson;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ledger as JSON, for the command line and the window's export. */
public record LedgerJson(
        String since,
        String until,
        String by,
        List<Row> rows,
        Map<String, Double> recordedGpuHours,
        double recordedHours,
        List<Waste> waste,
        List<String> notes) {
    public record Row(String key, double gpuHours, @Nullable Double usedGpuHours, double measuredGpuHours) {}

    public record Waste(
            String job, String user, String nodes, boolean running, double measuredGpuHours, double idleGpuHours) {}

    public static String of(Ledger ledger) {
        Map<String, Double> states = new LinkedHashMap<>();
        ledger.states().forEach((state, hours) -> states.put(Words.lower(state.name()), hours));
        return StoredJson.MAPPER.writeValueAsString(new LedgerJson(
                ledger.from().toString(),
                ledger.until().toString(),
                Words.lower(ledger.by().name()),
                ledger.rows().stream()
                        .map(row -> new Row(
                                row.key(),
                                row.gpuHours(),
                                row.load().usedHours().orElse(null),
                                row.load().covered() / 3600))
                        .toList(),
                states,
                ledger.recorded().toSeconds() / 3600.0,
                ledger.waste().stream()
                        .map(one -> new Waste(
                                one.run().label(),
                                one.run().user(),
                                one.run().nodeList(),
                                one.run().end() == null,
                                one.load().covered() / 3600,
                                one.load().idleHours()))
                        .toList(),
                ledger.notes()));
    }
}
