package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.fact.Assessment;
import gresdeck.model.notice.Briefing;
import gresdeck.model.notice.Status;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show what needs the admin now. Exit status 1 while something does, or could not be checked.")
final class StatusCommand extends Subcommand {
    private static final int ITEMS_SHOWN = 6;

    private record ItemJson(String kind, List<String> nodes, String text) {}

    private record StatusJson(
            String verdict, List<ItemJson> items, List<String> unchecked, List<SectionJson> overview) {}

    private record SectionJson(String topic, String figure, List<String> items) {
        static SectionJson of(Briefing.Section section) {
            return new SectionJson(
                    Words.lower(section.topic().name()).replace('_', '-'),
                    section.figure(),
                    section.items().stream()
                            .map(item -> item.title() + " (" + item.detail() + ")")
                            .toList());
        }
    }

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--no-scan", description = "Ask only the head node. The cards then count as not checked.")
    private boolean headOnly;

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            Briefing briefing = session.health().briefing(headOnly);
            Status status = briefing.status();
            List<SectionJson> sections =
                    briefing.sections().stream().map(SectionJson::of).toList();
            Assessment verdict = status.assessment();
            if (json) {
                printJson(new StatusJson(
                        verdict.choose("clear", "not-checked", "needs-action"),
                        status.notices().stream()
                                .map(notice -> new ItemJson(notice.kind().id(), notice.nodes(), notice.text()))
                                .toList(),
                        verdict.unchecked(),
                        sections));
            } else {
                status.notices().forEach(notice -> out().println(Words.printable(notice.text())));
                verdict.unchecked().forEach(gap -> out().println("Not checked: " + Words.printable(gap)));
                for (SectionJson section : sections) {
                    out().println(Words.printable(
                            section.topic().replace('-', ' ').toUpperCase(Locale.ROOT) + ": " + section.figure()));
                    section.items().stream()
                            .limit(ITEMS_SHOWN)
                            .forEach(item -> out().println("  " + Words.printable(item)));
                    if (section.items().size() > ITEMS_SHOWN) {
                        out().println("  and " + (section.items().size() - ITEMS_SHOWN) + " more, which --json lists");
                    }
                }
                out().println(verdict.choose(
                        "Nothing needs you.", "No verdict: not everything was checked.", status.needs() + "."));
            }
            return verdict.isClear() ? Cli.DONE : Cli.FAILED;
        }
    }
}
