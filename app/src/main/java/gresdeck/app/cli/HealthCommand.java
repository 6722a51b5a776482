package gresdeck.app.cli;

import static gresdeck.app.cli.Subcommand.orNull;

import gresdeck.app.console.HealthReport;
import gresdeck.app.console.Session;
import gresdeck.model.access.Profile;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.health.Incident;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "health",
        description = "Show Xids and other faults of the cards. --from takes a saved kernel log, or saved output"
                + " of nvidia-smi, amd-smi or dcgmi.")
final class HealthCommand extends Subcommand {
    private static final int MAX_ROWS = 200;

    private record EventJson(
            @Nullable String node,
            @Nullable Integer xid,
            @Nullable Integer sxid,
            String pci,
            @Nullable Integer index,
            @Nullable String uuid,
            @Nullable String serial,
            @Nullable String at,
            String fault,
            @Nullable List<String> jobs,
            List<String> possibleJobs,
            String action,
            String meaning,
            String line) {}

    /** {@code events} are the Xid lines, and {@code otherEvents} all other faults in the kernel log. */
    private record HealthJson(
            List<EventJson> events,
            List<EventJson> otherEvents,
            List<FindingJson> findings,
            List<String> unchecked,
            String verdict) {}

    @Parameters(paramLabel = "NODES", arity = "0..1", description = "A hostlist. Default: every node that is up.")
    private String hostlist = "";

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "List only later events: 2026-03-01, 2026-03-01T08:00, or an age such as 2h or 3d.")
    private String since = "";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        Instant now = cli().services.clock().instant();
        HealthReport report = read(since.isEmpty() ? Instant.MIN : TimeText.instant(since, now), now);
        if (json) {
            Map<Boolean, List<EventJson>> events = report.incidents().stream()
                    .map(incident -> json(incident, report.isLive()))
                    .collect(Collectors.partitioningBy(event -> event.xid() != null));
            printJson(new HealthJson(
                    events.getOrDefault(true, List.of()),
                    events.getOrDefault(false, List.of()),
                    report.findings().stream().map(FindingJson::of).toList(),
                    report.assessment().unchecked(),
                    report.assessment().choose("clear", "not-checked", "needs-action")));
        } else {
            print(report, now);
        }
        return report.assessment().foundProblem() || report.hasSkipped() ? Cli.FAILED : Cli.DONE;
    }

    private HealthReport read(Instant oldest, Instant now) {
        Optional<Profile> saved =
                cli().source.profile(cli().services).filter(profile -> profile.kind() == Profile.Kind.FILES);
        if (saved.isPresent()) {
            if (!hostlist.isEmpty()) {
                throw new BadInputException("NODES does not go with --from: a saved file is read whole.");
            }
            return HealthReport.ofFiles(
                    saved.get().paths().stream().map(Path::of).toList(), oldest, now);
        }
        try (Session session = cli().open()) {
            return session.health().report(hostlist.isEmpty() ? List.of() : nodes(hostlist), oldest);
        }
    }

    private static EventJson json(Incident incident, boolean isLive) {
        KernelEvent event = incident.event();
        return new EventJson(
                orNull(incident.node()),
                event.kind() == KernelEvent.Kind.XID ? event.code() : null,
                event.kind() == KernelEvent.Kind.SXID ? event.code() : null,
                event.pci(),
                incident.gpus().size() == 1 ? incident.gpus().get(0) : null,
                orNull(incident.uuid()),
                orNull(event.serial()),
                event.at() == null ? null : event.at().toString(),
                event.meaning().blame().word(),
                isLive
                        ? incident.jobs().stream()
                                .map(job -> Long.toString(job.id()))
                                .toList()
                        : null,
                incident.candidates().stream()
                        .map(job -> Long.toString(job.id()))
                        .toList(),
                event.meaning().action(),
                event.meaning().name(),
                event.line());
    }

    private void print(HealthReport report, Instant now) {
        int hidden = Math.max(0, report.bursts().size() - MAX_ROWS);
        if (hidden > 0) {
            out().println(hidden + " earlier events are left out. --json lists all.");
        }
        report.bursts().stream().skip(hidden).forEach(burst -> {
            Incident incident = burst.getValue();
            String place =
                    incident.gpus().isEmpty() ? "PCI " + incident.event().pci() : "IDX " + Ranges.fold(incident.gpus());
            String time = Optional.ofNullable(burst.getKey().first().at())
                    .map(at -> Times.clock(at, now))
                    .orElse("");
            out().println(Words.printable(String.join(
                    " ",
                    Words.nonEmpty(
                            time,
                            incident.node(),
                            place + ":",
                            burst.getKey().sentence(),
                            incident.blame(),
                            burst.getKey().pending()
                                    ? incident.event().meaning().action()
                                    : "A reset or a boot has followed."))));
        });
        for (Diagnosis found : report.findings()) {
            out().println(Words.lower(found.finding().severity().name()) + ": " + found.title()
                    + (found.finding().nodes().isEmpty() ? "" : ": " + found.place()));
            out().println("  " + found.finding().message());
            found.evidence().stream()
                    .filter(line -> !found.finding().message().contains(line))
                    .forEach(line -> out().println("  - " + line));
            out().println("  Fix: " + found.finding().fix()
                    + (report.isLive() && found.callsForRepair()
                            ? " See 'gresdeck repair " + found.place() + "'."
                            : ""));
        }
        report.assessment().unchecked().forEach(gap -> out().println("Not checked: " + Words.printable(gap)));
        out().println((report.cardsRead() > 0 ? Words.count(report.cardsRead(), "card") + " read, " : "")
                + Words.count(report.bursts().size(), "event") + ". "
                + report.assessment()
                        .choose(
                                "Nothing that was read needs action.",
                                "No verdict: not everything was checked.",
                                "Something needs action."));
    }
}
