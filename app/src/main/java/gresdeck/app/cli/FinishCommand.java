package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.app.console.UserFiles;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "finish", description = "Do what a failed, interrupted or waiting change left undone.")
final class FinishCommand extends ChangeCommand {
    @Parameters(
            paramLabel = "ENTRY",
            arity = "0..1",
            description =
                    "An id from the journal. Default: the last that waits or was cut short, or the newest if that has failed.")
    private @Nullable String id;

    @Option(names = "--wait", description = "First wait for the jobs or the reboot that it waits for.")
    private boolean waits;

    @Option(
            names = "--retry",
            description = "For a paused campaign: try the failed nodes again, their script included.")
    private boolean retries;

    @Option(
            names = "--skip",
            description =
                    "For a campaign: leave out the nodes that have failed or are overdue from a reboot, and go on.")
    private boolean skips;

    @Option(names = "--run", paramLabel = "SCRIPT", description = "For a campaign: run this file from now on.")
    private @Nullable Path script;

    @Mixin
    private BusyOptions busy = new BusyOptions();

    @Override
    boolean waits() {
        return waits;
    }

    /** A retry or a skip is for a campaign, and first of all for one with a failed node. */
    private Optional<JournalEntry> lastCampaign(JournalView history) {
        return history.openProcedures().stream()
                .filter(last -> (retries || skips)
                        && history.isOwnChange(last)
                        && Campaign.in(last).isPresent())
                .min(Comparator.comparing(
                        last -> Campaign.in(last).orElseThrow().failed().isEmpty()));
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        if (retries && skips) {
            throw new BadInputException("Give only one of --retry and --skip.");
        }
        JournalView history = session.changes().history();
        Optional<JournalEntry> entry = id == null
                ? lastCampaign(history).or(history::lastOpen)
                : Optional.of(history.lastPart(history.require(id)));
        if (entry.isEmpty()) {
            err().println(history.entries().stream()
                    .filter(old ->
                            history.isOpen(old) && (old.status() != JournalEntry.Status.FAILED || history.canUndo(old)))
                    .findFirst()
                    .map(old ->
                            "gresdeck: the last change is not one to finish. For an older one, name its entry, such as "
                                    + old.id() + ": " + Words.printable(old.title()) + ".")
                    .orElse("gresdeck: this cluster's journal has no unfinished change."));
        }
        entry.filter(found -> waits && !found.isPart()).ifPresent(found -> await(session, found));
        return entry.map(found -> Replay.finish(found)
                        .with(busy.busy())
                        .withScript(script == null ? "" : UserFiles.readScript(script)))
                .flatMap(replay -> retries || skips
                        ? replay.with(retries ? Remedy.RETRY : Remedy.SKIP_NODE)
                        : Optional.of(replay));
    }
}
