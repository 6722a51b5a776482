package gresdeck.app.cli;

import static java.util.Objects.requireNonNullElse;

import gresdeck.app.console.NoticeChannel;
import gresdeck.app.console.ProcedureDriver;
import gresdeck.app.console.Session;
import gresdeck.app.console.Watcher;
import gresdeck.model.access.Profile;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description =
                "Record the cluster and send notices, without a window. It changes nothing, unless given --drive.")
final class WatchCommand extends Subcommand {
    @Option(names = "--for", paramLabel = "SPAN", description = "Stop after this time. Default: never.")
    private @Nullable String span;

    @Option(names = "--desktop", description = "Also show notices on the desktop.")
    private boolean desktop;

    @Option(
            names = "--webhook",
            paramLabel = "URL",
            description = "Also post them to Slack or Mattermost. Others can see a command line, so prefer the"
                    + " variable GRESDECK_WEBHOOK.")
    private @Nullable String webhook;

    @Option(
            names = "--command",
            paramLabel = "COMMAND",
            description = "Also give them to this shell command, on its standard input.")
    private @Nullable String command;

    @Option(
            names = "--drive",
            description =
                    "Also carry on the repairs, campaigns and MIG changes that were reviewed, in this journal and the shared one. It starts none.")
    private boolean drives;

    @Override
    public Integer call() {
        Optional<Duration> length = Optional.ofNullable(span).map(TimeText::span);
        List<NoticeChannel> channels = new ArrayList<>(List.of(new NoticeChannel("output", text -> {
            out().println(text);
            out().flush();
        })));
        Words.nonEmpty(requireNonNullElse(webhook, cli().terminal.environment.getOrDefault("GRESDECK_WEBHOOK", "")))
                .forEach(url -> channels.add(NoticeChannel.webhook(url, cli().terminal.environment)));
        Optional.ofNullable(command).map(NoticeChannel::command).ifPresent(channels::add);
        if (desktop) {
            channels.add(NoticeChannel.desktop());
        }
        try (Session session = cli().open()) {
            if (session.profile().kind() == Profile.Kind.FILES) {
                throw new BadInputException("Saved output does not change. Connect to the cluster itself.");
            }
            // A short watch looks more often, so that it still has several readings.
            Duration often = Collections.max(List.of(
                    Duration.ofSeconds(2), length.orElse(Duration.ofDays(1)).dividedBy(20)));
            Watcher watcher = new Watcher(session, channels, this::warn);
            if (drives) {
                drive(session);
            }
            return watcher.run(
                            length.map(cli().services.clock().instant()::plus).orElse(Instant.MAX),
                            Collections.min(List.of(
                                    often, Duration.ofSeconds(session.profile().refreshSeconds()))),
                            often.multipliedBy(3))
                    ? Cli.DONE
                    : Cli.FAILED;
        }
    }

    private void drive(Session session) {
        session.driver()
                .serve(
                        session.admin(),
                        new ProcedureDriver.Listener() {
                            @Override
                            public void ran(JournalEntry part) {
                                part.report().stream()
                                        .filter(step -> step.progress() != JournalEntry.Progress.NOT_RUN)
                                        .forEach(step ->
                                                out().println(Words.printable(part.title() + ": " + step.sentence())));
                                out().flush();
                            }

                            @Override
                            public void failed(JournalEntry part, String message) {
                                warn(part.title() + " is tried again. " + message);
                            }
                        },
                        this::warn);
        // systemd stops it with a signal, and a running part should end first.
        Runtime.getRuntime().addShutdownHook(new Thread(session.driver()::close));
    }

    private void warn(String problem) {
        err().println("gresdeck: " + Words.printable(problem));
        err().flush();
    }
}
