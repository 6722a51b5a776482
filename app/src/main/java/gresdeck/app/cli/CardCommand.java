package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.CardRecord;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "card", description = "Show the record of a card: identity, slots, counters and events.")
final class CardCommand extends Subcommand {
    private record SlotJson(String node, int index, String pci, String first, String last) {}

    private record EventJson(
            String at, String node, String kind, String summary, List<String> jobs, List<String> lines) {}

    private record CardJson(
            String uuid,
            @Nullable String serial,
            String model,
            @Nullable String vbios,
            @Nullable String driver,
            List<SlotJson> slots,
            Map<String, Long> counters,
            List<EventJson> events,
            List<String> grounds) {}

    @Parameters(paramLabel = "SERIAL|UUID|NODE:IDX", description = "The card.")
    private String name = "";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--markdown", description = "Print Markdown, for a vendor's ticket.")
    private boolean markdown;

    @Override
    public Integer call() {
        if (json && markdown) {
            throw new BadInputException("Give only one of --json and --markdown.");
        }
        try (Session session = cli().open()) {
            CardRecord card = session.health().card(name);
            if (json) {
                printJson(json(card));
            } else {
                out().print(markdown ? card.markdown() : card.text());
            }
            out().flush();
            return Cli.DONE;
        }
    }

    private static CardJson json(CardRecord card) {
        Vitals vitals = card.vitals();
        Map<String, Long> counters = new TreeMap<>();
        vitals.values().forEach((vital, value) -> counters.put(Words.lower(vital.name()), value));
        return new CardJson(
                card.uuid(),
                orNull(vitals.serial()),
                card.model(),
                orNull(vitals.vbios()),
                orNull(vitals.driver()),
                card.places().stream()
                        .map(place -> new SlotJson(
                                place.node(),
                                place.index(),
                                place.bus(),
                                place.first().toString(),
                                place.last().toString()))
                        .toList(),
                counters,
                card.events().stream()
                        .map(event -> new EventJson(
                                event.at().toString(),
                                event.node(),
                                Words.lower(event.kind().name()),
                                event.summary(),
                                event.jobs(),
                                event.lines()))
                        .toList(),
                card.grounds());
    }
}
