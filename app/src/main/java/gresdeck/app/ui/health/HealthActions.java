package gresdeck.app.ui.health;

import gresdeck.app.console.Outcome;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Registers the actions that verify nodes and show a card's record, and carries on the repairs whose wait is over. */
public final class HealthActions {
    private final UiServices ui;
    private boolean carryingOn;

    /** A part that could not run is not tried again unasked. */
    private final Set<String> blocked = new HashSet<>();

    private HealthActions(UiServices ui) {
        this.ui = ui;
    }

    public static void register(ViewState state, UiServices ui) {
        BooleanSupplier hasCards = () -> ui.connection()
                .session()
                .filter(session -> session.gpus().isAvailable())
                .isPresent();
        ui.actions()
                .define("verify", "Change", "Verify the selected nodes…")
                .key("Shift+V")
                .when(() -> hasCards.getAsBoolean() && !state.selectedNodes().isEmpty())
                .does(() -> new VerifyDialog(ui, NodeTexts.names(state.selectedNodes())).show());
        ui.actions()
                .define("card-record", "Go to", "The record of the selected GPU…")
                .when(() -> hasCards.getAsBoolean()
                        && state.selection.get().gpu() != null
                        && state.selectedNodes().size() == 1)
                .does(() -> CardRecordDialog.show(
                        ui,
                        state.selectedNodes().get(0).name() + ":"
                                + state.selection.get().gpu()));
        Listeners.onChange(
                new HealthActions(ui)::carryOn,
                ui.connection().clusterProperty(),
                ui.connection().historyProperty());
    }

    private void carryOn() {
        ClusterConnection connection = ui.connection();
        connection.ifRead((session, cluster) -> connection.history().waitingParts().stream()
                .filter(entry -> !carryingOn
                        && connection.canChange()
                        && !blocked.contains(entry.id())
                        && entry.waitsFor(cluster).isEmpty())
                .findFirst()
                .ifPresent(entry -> {
                    carryingOn = true;
                    ui.background()
                            .run(() -> session.changes().carryOn(entry), outcome -> ended(entry, outcome), message -> {
                                carryingOn = false;
                                ui.notices()
                                        .warn(Words.printable(entry.title()) + " goes on at the next reading. "
                                                + message);
                            });
                }));
    }

    private void ended(JournalEntry waiting, Outcome outcome) {
        carryingOn = false;
        ui.connection().refresh();
        String title = Words.shortened(Words.printable(waiting.title()), 100);
        if (outcome instanceof Outcome.NotRun notRun && notRun.fresh().plan().isBlocked()) {
            blocked.add(waiting.id());
            ui.notices()
                    .warn(
                            title + " cannot go on. "
                                    + Words.printable(notRun.fresh()
                                            .plan()
                                            .blockers()
                                            .get(0)
                                            .message()),
                            Widgets.button("Review…", () -> ReviewDialog.finish(ui, waiting)));
        } else if (outcome instanceof Outcome.Ran ran && ran.entry().status() == JournalEntry.Status.DONE) {
            ui.notices().say(title + ": done and verified.");
        } else if (outcome instanceof Outcome.Ran ran && ran.entry().status() == JournalEntry.Status.FAILED) {
            String cause = ran.entry().lines().stream()
                    .map(JournalEntry.Line::detail)
                    .filter(detail -> !detail.isEmpty())
                    .findFirst()
                    .orElse("");
            ui.notices()
                    .warn(
                            title + " has stopped. " + Words.shortened(Words.printable(cause), 200),
                            Widgets.button("Next step…", () -> ReviewDialog.finish(ui, ran.entry())));
        }
    }
}
