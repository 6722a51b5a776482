package gresdeck.app.ui.review;

import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.console.Outcome;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.Set;

/** Carries on the repairs, campaigns and MIG changes whose wait is over, and reports their end. */
public final class PartDriver {
    private final UiServices ui;
    private final Set<String> running = new HashSet<>();

    /** A part that is blocked is not tried again unasked. */
    private final Set<String> blocked = new HashSet<>();

    private PartDriver(UiServices ui) {
        this.ui = ui;
    }

    public static void install(UiServices ui) {
        onChange(
                new PartDriver(ui)::carryOn,
                ui.connection().clusterProperty(),
                ui.connection().historyProperty());
    }

    private void carryOn() {
        ClusterConnection connection = ui.connection();
        connection.ifRead((session, cluster) -> connection.history().waitingParts().stream()
                .filter(entry -> session.changes().whyReadOnly().isEmpty()
                        && !blocked.contains(entry.id())
                        && entry.waitsFor(cluster).isEmpty()
                        && running.add(entry.id()))
                .forEach(entry -> ui.background()
                        .run(
                                () -> session.changes()
                                        .drive(entry, () -> session.changes().carryOn(entry)),
                                outcome -> {
                                    running.remove(entry.id());
                                    // Without an outcome, another copy of Gresdeck drives it.
                                    outcome.ifPresentOrElse(found -> ended(entry, found), connection::reloadHistory);
                                },
                                message -> {
                                    running.remove(entry.id());
                                    ui.notices()
                                            .warn(Words.printable(entry.title()) + " goes on at the next reading. "
                                                    + message);
                                })));
    }

    private void ended(JournalEntry waiting, Outcome outcome) {
        String title = Words.shortened(Words.printable(waiting.title()), 100);
        if (outcome instanceof Outcome.NotRun notRun) {
            notRun.fresh().plan().blockers().stream()
                    .filter(blocker -> blocker.kind() != ConcernKind.JOURNAL)
                    .findFirst()
                    .ifPresent(blocker -> {
                        blocked.add(waiting.id());
                        ui.notices()
                                .warn(
                                        title + " cannot go on. " + Words.printable(blocker.message()),
                                        Widgets.button("Review…", () -> ReviewDialog.finish(ui, waiting)));
                    });
            return;
        }
        JournalEntry entry = ((Outcome.Ran) outcome).entry();
        if (entry.id().equals(waiting.id())) {
            return;
        }
        ui.connection().refresh();
        if (entry.status() == JournalEntry.Status.DONE) {
            ui.notices()
                    .say(title + ": "
                            + Campaign.in(entry).map(Campaign::summary).orElse("done and verified") + ".");
        } else if (entry.status() == JournalEntry.Status.FAILED) {
            String cause = entry.lines().stream()
                    .map(JournalEntry.Line::detail)
                    .filter(detail -> !detail.isEmpty())
                    .findFirst()
                    .orElse("");
            ui.notices()
                    .warn(
                            title + " has stopped. " + Words.shortened(Words.printable(cause), 200),
                            Widgets.button("Next step…", () -> ReviewDialog.finish(ui, entry)));
        }
    }
}
