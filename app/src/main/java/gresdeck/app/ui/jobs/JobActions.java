package gresdeck.app.ui.jobs;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.review.TextForm;
import gresdeck.app.ui.screen.UiServices;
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
    static final List<JobAction> OFFERED =
            List.of(JobAction.HOLD, JobAction.RELEASE, JobAction.TIME_LIMIT, JobAction.REQUEUE, JobAction.CANCEL);

    private JobActions() {}

    static String idOf(JobAction action) {
        return "job-" + Words.lower(action.name()).replace('_', '-');
    }

    static void register(UiServices ui, Supplier<List<Job>> chosen) {
        for (JobAction action : OFFERED) {
            Supplier<List<String>> labels = () -> chosen.get().stream()
                    .filter(job -> action.objection(job).isEmpty()
                            && (action == JobAction.HOLD
                                    ? !job.reason().equals("JobHeldAdmin")
                                    : action != JobAction.RELEASE || job.isHeld()))
                    .map(Job::label)
                    .toList();
            ui.actions()
                    .define(idOf(action), "Jobs", action.verb + " the job…")
                    .when(() -> ui.connection().canChange() && !labels.get().isEmpty())
                    .does(() -> review(ui, action, labels.get()));
        }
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
