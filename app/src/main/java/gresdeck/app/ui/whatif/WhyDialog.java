package gresdeck.app.ui.whatif;

import gresdeck.app.console.Session;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.WaitExplanation;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Explains why a job is waiting. */
final class WhyDialog {
    private WhyDialog() {}

    static void show(UiServices ui, Job job, Consumer<String> tryRequest) {
        Cluster cluster = ui.connection().cluster().orElseThrow();
        Session session = ui.connection().session().orElseThrow();
        TextPane body = new TextPane(0, Widgets.paragraph("Working it out…", "muted"));
        Sheet sheet = new Sheet("Why is job " + job.label() + " waiting?", 680, body);
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
        Consumer<WaitExplanation> explain = waiting -> {
            body.replace(Widgets.callout(waiting.headline(), "note"));
            waiting.details().forEach(body::addText);
            body.add(Widgets.label("Its request, as options of sbatch. Times are in minutes.", "caption"));
            body.addText(waiting.request(), "code", "mono");
            waiting.forecast().ifPresent(forecast -> body.add(ForecastView.reasons(forecast, List.of())));
            sheet.addLeft(sheet.closingButton(
                    "Try changes in What if", () -> tryRequest.accept("sbatch " + waiting.request())));
        };
        Supplier<WaitExplanation> work =
                () -> WaitExplanation.of(session.config().whatIf(cluster).pool(Scenario.AS_IT_IS), job);
        ui.background().run(work, explain, body::showError);
    }
}
