package gresdeck.app.ui.whatif;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Waiting;
import java.util.List;
import java.util.function.Consumer;
import javafx.scene.layout.VBox;

/** Says why the selected job waits. */
final class WhyDialog {
    private WhyDialog() {}

    static void show(Workspace workspace, Consumer<String> tryRequest) {
        Job job = workspace.selectedJob().orElseThrow();
        Cluster cluster = workspace.cluster().orElseThrow();
        Session session = workspace.link.session().get().orElseThrow();
        VBox body = new VBox(Widgets.paragraph("Working it out…", "muted"));
        Sheet sheet = new Sheet("Why is job " + job.label() + " waiting?", 680, body);
        sheet.setButtons(sheet::close, Widgets.spacer(), sheet.cancelButton("Close"));
        workspace.dialogs.show(sheet);
        workspace.background.run(
                () -> Waiting.of(session.whatIf(cluster).pool(Scenario.AS_IT_IS), job),
                waiting -> {
                    body.getChildren()
                            .setAll(
                                    Widgets.callout(waiting.headline(), "warning"),
                                    Widgets.paragraph(waiting.request(), "code", "mono"));
                    waiting.forecast()
                            .ifPresent(forecast -> body.getChildren().add(ForecastView.reasons(forecast, List.of())));
                    sheet.setButtons(
                            sheet::close,
                            Widgets.button("Try changes in What if", () -> {
                                sheet.close();
                                tryRequest.accept("sbatch " + waiting.request());
                            }),
                            Widgets.spacer(),
                            sheet.cancelButton("Close"));
                },
                message -> body.getChildren().setAll(Widgets.callout(message, "bad")));
    }
}
