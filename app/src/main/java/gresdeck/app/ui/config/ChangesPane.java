package gresdeck.app.ui.config;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.DiffView;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.DriftRemedy;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.fact.Assessment;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;

/** Lists the staged edits, their diff, the findings of the config check, and the drift from the running cluster. */
final class ChangesPane extends TextPane {
    private static final int MAX_FINDINGS = 60;

    private final ViewState state;
    private final Staging staging;

    ChangesPane(ViewState state, Staging staging) {
        super(0);
        this.state = state;
        this.staging = staging;
        setId("changes");
        getStyleClass().add("pane-body");
    }

    void show(Staging.State staged) {
        Assessment checked = staged.report().assess(staged.findings());
        replace(Widgets.sectionHead(
                "Staged edits",
                verdict(staged.findings(), "check: " + Finding.tally(staged.findings(), checked), checked)));
        List<ConfigEdit> edits = staging.edits();
        if (edits.isEmpty()) {
            addText("None. Edits collect here, and nothing changes until you have reviewed them.", "muted");
        }
        addAll(IntStream.range(0, edits.size()).mapToObj(i -> editRow(edits.get(i), i)));
        staged.differences().stream()
                .limit(MAX_FINDINGS)
                .forEach(difference -> addText(difference.sentence(), "muted"));
        Map<List<FileChange>, List<Deployment.Host>> changes = staged.changes();
        changes.forEach((files, hosts) -> {
            List<String> names = hosts.stream().map(Deployment.Host::name).toList();
            String where = changes.size() == 1 ? "" : " on " + Hostlist.fold(names);
            for (FileChange change : files) {
                add(Widgets.label(Words.printable(change.name()) + where, "caption"), DiffView.of(change.diffLines()));
            }
        });
        if (!edits.isEmpty() && changes.isEmpty()) {
            addText("No change is needed.", "muted");
        }
        ConfigReport report = staged.report();
        String check = "Check for Slurm " + report.version() + (report.versionKnown() ? "" : " (assumed)");

        addFindings(check, staged.findings(), Finding.tally(staged.findings(), checked), checked, report);
        if (state.cluster().filter(cluster -> cluster.config().isKnown()).isPresent()) {
            Assessment compared = report.assessDrift();
            String tally = compared.choose(
                    "no difference",
                    "compared in part",
                    Words.count(report.drift().size(), "difference"));
            addFindings("What Slurm runs, beside what the files say", report.drift(), tally, compared, report);
            compared.unchecked().forEach(gap -> addText("Not checked: " + gap, "muted", "fine"));
        }
    }

    private HBox editRow(ConfigEdit edit, int position) {
        Button drop = Widgets.styled(Widgets.button("✕", () -> staging.remove(position)), "chip-button");
        drop.setAccessibleText("Unstage: " + edit.summary());
        return Widgets.row(6, Widgets.growing(Widgets.paragraph(Words.shortened(edit.summary(), 200))), drop);
    }

    private static Label verdict(List<Finding> findings, String tally, Assessment verdict) {
        return Widgets.fixed(
                tally,
                "badge",
                findings.isEmpty() ? verdict.choose("good", "plain", "warning") : Widgets.tone(findings.get(0)));
    }

    private void addFindings(
            String heading, List<Finding> findings, String tally, Assessment verdict, ConfigReport report) {
        add(Widgets.sectionHead(heading, verdict(findings, tally, verdict)));
        addAll(findings.stream().limit(MAX_FINDINGS).map(finding -> findingRow(finding, report)));
        if (findings.size() > MAX_FINDINGS) {
            add(Widgets.label("'gresdeck check' lists the other " + (findings.size() - MAX_FINDINGS) + ".", "muted"));
        }
    }

    private TextPane findingRow(Finding finding, ConfigReport report) {
        Hyperlink place = Widgets.link(finding.place(), () -> state.select(finding.nodes()));
        place.setMouseTransparent(finding.nodes().isEmpty());
        TextPane row = new TextPane(0, Widgets.row(8, Widgets.severity(finding), Widgets.styled(place, "mono")));
        row.addText(Words.printable(finding.message()));
        row.addText(Words.printable(finding.fix()), "muted", "fine");
        state.cluster()
                .flatMap(cluster -> DriftRemedy.of(finding, cluster, report.files()))
                .ifPresent(edit -> {
                    String text = edit instanceof ConfigEdit.Features
                            ? "Stage: keep the running features"
                            : "Stage: apply the files";
                    row.add(Widgets.small(text, () -> staging.stage(() -> List.of(edit), () -> {})));
                });
        return Widgets.styled(row, "finding");
    }
}
