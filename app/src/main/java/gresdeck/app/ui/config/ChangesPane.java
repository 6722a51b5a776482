package gresdeck.app.ui.config;

import gresdeck.app.ui.common.DiffView;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.DriftRemedy;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.VBox;

/** What is staged, its diff, and what the check and the running cluster say of the files. */
final class ChangesPane extends VBox {
    private static final int MOST_FINDINGS = 60;

    private final Workspace workspace;
    private final Staging staging;

    ChangesPane(Workspace workspace, Staging staging) {
        this.workspace = workspace;
        this.staging = staging;
        setId("changes");
        getStyleClass().add("pane-body");
    }

    void show(Staging.State state) {
        getChildren().setAll(Widgets.label("Staged edits", "strong"));
        List<ConfigEdit> edits = staging.edits();
        if (edits.isEmpty()) {
            getChildren()
                    .add(Widgets.paragraph(
                            "None. Edits collect here, and nothing changes until you have reviewed them.", "muted"));
        }
        for (int i = 0; i < edits.size(); i++) {
            int position = i;
            Button drop = Widgets.styled(Widgets.button("✕", () -> staging.remove(position)), "chip-button");
            drop.setAccessibleText("Unstage: " + edits.get(i).summary());
            getChildren()
                    .add(Widgets.row(
                            6,
                            Widgets.growing(Widgets.paragraph(
                                    Words.shortened(edits.get(i).summary(), 200))),
                            drop));
        }
        Map<List<FileChange>, List<Deployment.Host>> changes = state.draft().changes();
        changes.forEach((files, hosts) -> files.forEach(change -> getChildren()
                .addAll(
                        Widgets.label(
                                Words.printable(change.name())
                                        + (changes.size() == 1
                                                ? ""
                                                : " on "
                                                        + Hostlist.fold(hosts.stream()
                                                                .map(Deployment.Host::name)
                                                                .toList())),
                                "caption"),
                        DiffView.of(change.diffLines()))));
        if (!edits.isEmpty() && changes.isEmpty()) {
            getChildren().add(Widgets.paragraph("The files say so already.", "muted"));
        }
        findings(
                "Check for Slurm " + state.report().version() + (state.report().versionKnown() ? "" : " (assumed)"),
                state.findings(),
                Finding.tally(state.findings()));
        if (workspace.cluster().filter(cluster -> cluster.config().isKnown()).isPresent()) {
            List<Finding> drift = state.report().drift();
            findings(
                    "Running state against the files",
                    drift,
                    drift.isEmpty() ? "they agree" : Words.count(drift.size(), "difference"));
        }
    }

    private void findings(String heading, List<Finding> findings, String tally) {
        getChildren()
                .add(Widgets.styled(
                        Widgets.row(
                                8,
                                Widgets.label(heading, "strong"),
                                Widgets.spacer(),
                                Widgets.fixed(
                                        tally, "badge", findings.isEmpty() ? "good" : Widgets.tone(findings.get(0)))),
                        "section"));
        findings.stream().limit(MOST_FINDINGS).forEach(finding -> getChildren().add(row(finding)));
        if (findings.size() > MOST_FINDINGS) {
            getChildren()
                    .add(Widgets.label(
                            "'gresdeck check' lists the other " + (findings.size() - MOST_FINDINGS) + ".", "muted"));
        }
    }

    private VBox row(Finding finding) {
        Hyperlink place = Widgets.link(finding.place(), () -> workspace.selection.set(Selection.of(finding.nodes())));
        place.setMouseTransparent(finding.nodes().isEmpty());
        VBox row = Widgets.styled(
                new VBox(
                        Widgets.row(8, Widgets.severity(finding), Widgets.styled(place, "mono")),
                        Widgets.paragraph(Words.printable(finding.message())),
                        Widgets.paragraph(Words.printable(finding.fix()), "muted", "fine")),
                "finding");
        workspace
                .cluster()
                .flatMap(cluster -> DriftRemedy.of(
                        finding,
                        cluster,
                        staging.state.get().orElseThrow().report().files()))
                .ifPresent(edit -> row.getChildren()
                        .add(Widgets.small(
                                edit instanceof ConfigEdit.Adopt
                                        ? "Stage: apply the files"
                                        : "Stage: keep the running features",
                                () -> staging.stage(() -> List.of(edit), () -> {}))));
        return row;
    }
}
