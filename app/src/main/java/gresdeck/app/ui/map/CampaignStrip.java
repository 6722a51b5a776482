package gresdeck.app.ui.map;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import javafx.scene.control.ProgressBar;

/** A progress bar above the map for each campaign that has not ended. */
final class CampaignStrip extends TextPane {
    private static final int MOST_SHOWN = 2;

    CampaignStrip(ViewState state, UiServices ui) {
        super(4);
        setId("campaign-strip");
        follow(
                () -> {
                    clear();
                    Campaign.latestParts(ui.connection().history()).stream()
                            .filter(entry -> entry.status() != JournalEntry.Status.DONE)
                            .limit(MOST_SHOWN)
                            .forEach(entry -> {
                                Campaign campaign = Campaign.in(entry).orElseThrow();
                                ProgressBar bar = new ProgressBar(campaign.share());
                                bar.setMinWidth(110);
                                bar.setAccessibleText(campaign.summary());
                                boolean goesOn = entry.goesOn();
                                add(Widgets.row(
                                        10,
                                        bar,
                                        Widgets.label(Words.printable(campaign.reason()), "strong"),
                                        Widgets.fixed(
                                                (goesOn ? "" : "Paused: ") + campaign.summary(),
                                                goesOn ? "muted" : "bad-text"),
                                        Widgets.spacer(),
                                        Widgets.small(
                                                "Colour by progress", () -> state.coloring.set(Coloring.CAMPAIGN)),
                                        Widgets.small("Open", () -> ui.actions().run("show-campaigns"))));
                            });
                    Widgets.show(this, !getChildren().isEmpty());
                },
                ui.connection().historyProperty());
    }
}
