package gresdeck.app.ui.health;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;

/** Shows a card's record, and gives it as the text for a vendor's ticket. */
final class CardRecordDialog {
    private static final int MAX_LINES = 40;

    private CardRecordDialog() {}

    /** The place is NODE:IDX. */
    static void show(UiServices ui, String place) {
        TextPane body = new TextPane(14, Widgets.label("Reading the card…", "muted"));
        body.setId("card-record");
        Sheet sheet = new Sheet("The card at " + place.replace(":", " IDX "), 760, body);
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
        ui.connection()
                .session()
                .ifPresent(session -> ui.background()
                        .run(
                                () -> session.health().card(place),
                                card -> {
                                    body.clear();
                                    card.sections().forEach((title, lines) -> {
                                        TextPane section = new TextPane(3, Widgets.label(title, "caption"));
                                        lines.subList(Math.max(0, lines.size() - MAX_LINES), lines.size())
                                                .forEach(section::addText);
                                        body.add(section);
                                    });
                                    sheet.setButtons(
                                            "Close",
                                            Widgets.button(
                                                    "Save…",
                                                    () -> ui.exports().saveAs(card.uuid() + ".md", card.markdown())),
                                            Widgets.button(
                                                    "copy-ticket",
                                                    "Copy for a vendor ticket",
                                                    () -> ui.exports().copy(card.markdown(), "the ticket text")));
                                },
                                body::showError));
    }
}
