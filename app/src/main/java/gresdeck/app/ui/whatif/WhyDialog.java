package gresdeck.app.ui.whatif;

import java.util.function.Consumer;

import javafx.geometry.Side;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import atlantafx.base.theme.Styles;
import gresdeck.app.console.Session;
import gresdeck.app.console.WhatIf;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.map.GhostMap;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.place.Placement;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Waiting;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Spinner;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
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
