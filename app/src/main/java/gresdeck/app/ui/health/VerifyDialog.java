package gresdeck.app.ui.health;

import gresdeck.app.ui.review.TestFields;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.health.Verification;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;

/** Shows whether nodes are fit for jobs, check by check. */
final class VerifyDialog {
    private static final int MAX_NODES_IN_FULL = 30;

    private final UiServices ui;
    private final List<String> nodes;
    private final TextPane results = new TextPane(14);
    private final TestFields tests = new TestFields("");
    private final Button again = Widgets.button("verify-again", "Verify again", () -> verify(false));
    private final Button accept = Widgets.button("verify-accept", "Accept these links and ports", () -> verify(true));

    VerifyDialog(UiServices ui, List<String> nodes) {
        this.ui = ui;
        this.nodes = nodes;
    }

    void show() {

        results.setId("verification");
        TextPane body = new TextPane(14, results, tests.view);
        body.addText("These two run as root, and only on a node that is drained and empty.", "muted", "fine");
        Sheet sheet = new Sheet("Verify " + Words.shortened(Hostlist.fold(nodes), 80), 720, body);
        sheet.setButtons("Close", again);
        sheet.addLeft(accept);
        accept.setTooltip(
                new Tooltip(
                        "From now on, expect only the NVLinks and ports that are up now, as after removing a bridge or a cable."));
        ui.dialogs().show(sheet);
        verify(false);
    }

    private void verify(boolean acceptsLinks) {
        Widgets.show(accept, false);
        ReturnTests chosen;
        try {
            chosen = tests.tests("");
        } catch (BadInputException e) {
            results.showError(e.getMessage());
            return;
        }
        chosen.review(nodes)
                .ifPresentOrElse(
                        review -> ask(review, () -> run(chosen, acceptsLinks)), () -> run(chosen, acceptsLinks));
    }

    private void ask(String review, Runnable confirmed) {
        Sheet sheet = new Sheet("Run as root", 520, new TextPane(8, Widgets.paragraph(review)));
        sheet.setButtons("Cancel", Widgets.button("verify-confirm", "Run", () -> {
            sheet.close();
            confirmed.run();
        }));
        ui.dialogs().show(sheet);
    }

    private void run(ReturnTests chosen, boolean acceptsLinks) {
        again.setDisable(true);
        results.replace(Widgets.label("Reading the cards…", "muted"));
        ui.connection()
                .session()
                .ifPresent(session -> ui.connection()
                        .tasks()
                        .run(
                                () -> {
                                    if (acceptsLinks) {
                                        session.health().acceptLinks(nodes);
                                    }
                                    return session.health().verify(nodes, chosen);
                                },
                                this::showResults,
                                message -> {
                                    again.setDisable(false);
                                    results.showError(message);
                                }));
    }

    private void showResults(List<Verification> found) {
        again.setDisable(false);
        results.clear();
        Widgets.show(accept, found.size() == 1 && found.get(0).hasFewerLinks());
        List<String> fit = found.stream()
                .filter(Verification::isFit)
                .map(Verification::node)
                .toList();
        List<Verification> inFull = found.stream()
                .filter(node -> found.size() == 1 || !node.isFit())
                .toList();
        results.addAll(inFull.stream().limit(MAX_NODES_IN_FULL).map(VerifyDialog::node));
        if (inFull.size() > MAX_NODES_IN_FULL) {
            results.addCallout((inFull.size() - MAX_NODES_IN_FULL) + " more have not passed.", "bad");
        }
        if (found.size() > 1 && !fit.isEmpty()) {
            results.addCallout(Words.shortened(Hostlist.fold(fit), 300) + ": fit for jobs", "good");
        }
        List<String> out = fit.stream()
                .filter(name -> ui.connection()
                        .cluster()
                        .flatMap(cluster -> cluster.node(name))
                        .filter(Node::isOutOfService)
                        .isPresent())
                .toList();
        if (!out.isEmpty()) {
            results.addCallout(
                    Words.shortened(Hostlist.fold(out), 300)
                            + ": still out of service. These checks cover the GPUs and Slurm, and not the reason for the drain.",
                    "plain");
        }
    }

    private static TextPane node(Verification node) {
        TextPane rows = new TextPane(6);
        rows.addCallout(node.node() + ": " + node.verdict(), node.isFit() ? "good" : "bad");
        for (Verification.Check check : node.checks()) {
            Label name = Widgets.fixed(check.name());
            name.setMinWidth(130);
            Label result = Widgets.fixed(
                    check.result().word(),
                    switch (check.result()) {
                        case PASSED -> "good-text";
                        case FAILED -> "bad-text";
                        case SKIPPED -> "warning-text";
                        case NOT_APPLICABLE -> "muted";
                    });
            result.setMinWidth(100);
            rows.add(new HBox(
                    12, name, result, Widgets.growing(Widgets.paragraph(Words.printable(check.detail()), "muted"))));
        }
        return rows;
    }
}
