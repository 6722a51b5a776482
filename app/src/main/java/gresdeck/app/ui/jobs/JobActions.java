package gresdeck.app.ui.jobs;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.review.TextForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Registers the actions on jobs. */
public final class JobActions {
    private JobActions() {}

    public static void register(ViewState state, UiServices ui, JobsViewModel jobs) {
        Supplier<List<Job>> waiting =
                () -> jobs.chosen().stream().filter(Job::isPending).toList();
        ui.actions()
                .define(ActionId.JOB_SET, "Jobs", "Change the job's partition, QOS or priority…")
                .when(() -> ui.connection().canChange() && !waiting.get().isEmpty())
                .does(() -> ReviewDialog.open(
                        ui,
                        "Change job "
                                + Words.some(
                                        waiting.get().stream().map(Job::label).toList(), 5),
                        "Change",
                        new JobSetForm(state.cluster().orElseThrow(), waiting.get())));
        for (JobAction action :
                List.of(JobAction.HOLD, JobAction.RELEASE, JobAction.TIME_LIMIT, JobAction.REQUEUE, JobAction.CANCEL)) {
            Supplier<List<String>> labels = () -> jobs.chosen().stream()
                    .filter(job -> action.objection(job).isEmpty()
                            && (action == JobAction.HOLD
                                    ? !job.reason().equals("JobHeldAdmin")
                                    : action != JobAction.RELEASE || job.isHeld()))
                    .map(Job::label)
                    .toList();
            ui.actions()
                    .define(ActionId.valueOf("JOB_" + action.name()), "Jobs", action.verb + " the job…")
                    .when(() -> ui.connection().canChange() && !labels.get().isEmpty())
                    .does(() -> review(ui, action, labels.get()));
        }
        ui.actions()
                .define(ActionId.WHY, "Jobs", "Why is the job waiting?")
                .key("W")
                .when(() -> state.selectedJob().filter(Job::isPending).isPresent())
                .does(() -> state.showJob(state.selectedJob().orElseThrow()));
        ui.actions()
                .define(ActionId.SHOW_JOBS, "Selection", "Show the jobs on these nodes")
                .key("J")
                .when(() -> !state.selectedNames().isEmpty())
                .does(() -> state.page.set(PageId.RUNNING));
    }

    private static String now(UiServices ui, List<String> labels) {
        return ui.connection().cluster().stream()
                .flatMap(cluster -> cluster.jobs().stream())
                .filter(job -> labels.equals(List.of(job.label())))
                .findFirst()
                .map(job -> "It is now "
                        + Optional.ofNullable(job.timing().limit())
                                .map(Times::slurmLimit)
                                .orElse("UNLIMITED") + ". ")
                .orElse("");
    }

    public static void review(UiServices ui, JobAction action, List<String> labels) {
        String jobs = String.join(",", labels);
        String title = action.verb + " job " + Words.shortened(jobs, 80);
        if (action == JobAction.TIME_LIMIT) {
            ReviewDialog.open(
                    ui,
                    title,
                    "Change",
                    new TextForm(
                            "New time limit",
                            "time-limit",
                            "36h",
                            now(ui, labels)
                                    + "Give a length such as 2-00:00:00 or 36h, more time such as +2h, or UNLIMITED.",
                            limit -> new JobActionRequest(action, jobs, limit)));
        } else {
            // The dialog has a Cancel button of its own.
            ReviewDialog.open(
                    ui,
                    title,
                    action == JobAction.CANCEL ? "End " + Words.count(labels.size(), "job") : action.verb,
                    () -> new JobActionRequest(action, jobs, ""));
        }
    }
}
