package gresdeck.app.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.app.console.Session;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.ScriptResult;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "campaigns", description = "Show where each rolling maintenance is, and what its script printed.")
final class CampaignsCommand extends Subcommand {
    private record NodeJson(
            String name,
            String place,
            @Nullable Integer status,
            @Nullable String output) {}

    private record CampaignJson(
            String entry, String title, String status, String summary, List<String> problems, List<NodeJson> nodes) {}

    @Option(names = "--output", description = "Also print the end of each node's output.")
    private boolean showsOutput;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            JournalView history = session.changes().history();
            List<CampaignJson> campaigns = Campaign.latestParts(history).stream()
                    .map(entry -> json(history, entry))
                    .toList();
            if (json) {
                printJson(Map.of("campaigns", campaigns));
            } else if (campaigns.isEmpty()) {
                out().println("There is no campaign in this cluster's journal.");
            } else {
                campaigns.forEach(this::print);
            }
        }
        return Cli.DONE;
    }

    private static CampaignJson json(JournalView history, JournalEntry entry) {
        Campaign campaign = Campaign.in(entry).orElseThrow();
        Map<String, ScriptResult> results = ScriptResult.in(history.partsUpTo(entry));
        return new CampaignJson(
                entry.id(),
                entry.title(),
                campaign.isPaused() || !requireNonNull(entry.part()).pause().isEmpty()
                        ? "paused"
                        : entry.status().word(),
                campaign.summary(),
                Stream.of(
                                Words.nonEmpty(
                                        history.whyStateIsUnknown(entry).orElse(""),
                                        requireNonNull(entry.part()).pause()),
                                campaign.failed().stream()
                                        .map(member -> member.node() + ": " + member.cause())
                                        .toList(),
                                campaign.leftOutSentences())
                        .flatMap(List::stream)
                        .toList(),
                campaign.places().entrySet().stream()
                        .map(place -> {
                            Optional<ScriptResult> result = Optional.ofNullable(results.get(place.getKey()));
                            return new NodeJson(
                                    place.getKey(),
                                    place.getValue().word(),
                                    result.map(ScriptResult::status)
                                            .filter(status -> status >= 0)
                                            .orElse(null),
                                    result.map(ScriptResult::output).orElse(null));
                        })
                        .toList());
    }

    private void print(CampaignJson campaign) {
        out().println(Words.printable(
                campaign.entry() + "  " + campaign.title() + "  [" + campaign.status() + "]  " + campaign.summary()));
        NodesByText places = new NodesByText();
        campaign.nodes().forEach(node -> places.add(node.name(), node.place()));
        Stream.concat(places.sentences().stream(), campaign.problems().stream())
                .forEach(line -> out().println("  " + Words.printable(line)));
        campaign.nodes().stream()
                .filter(node -> showsOutput)
                .forEach(node -> requireNonNullElse(node.output(), "")
                        .lines()
                        .forEach(line -> out().println("  " + node.name() + "| " + Words.printableLines(line))));
    }
}
