package gresdeck.app.ui.review;

import static java.util.stream.Collectors.joining;

import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.tasks.Background;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Rollback;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** Plans the change that a form asks for, runs it, and holds what the review dialog shows. */
final class ReviewViewModel {
    sealed interface State {}

    /** A new plan is being made. The last one stays in view, but cannot be run. */
    record Replanning() implements State {}

    record Message(String text, boolean isError) implements State {}

    /** The form lacks an answer. The preview shows what the change would affect. */
    record Incomplete(Plan preview, String hint) implements State {}

    record Ready(Review review) implements State {}

    record Running(Optional<JournalEntry> progress) implements State {}

    record Ended(Outcome.Ran ran) implements State {}

    final ObjectProperty<State> state = new SimpleObjectProperty<>(new Replanning());
    /** A warning above the plan, or empty. */
    final StringProperty notice = new SimpleStringProperty("");

    private final ClusterConnection connection;
    private final Session session;
    private final Background background;
    private final ReviewDialog.Form form;
    private final LatestTask planning;
    private final AtomicReference<@Nullable JournalEntry> unshownProgress = new AtomicReference<>();
    private final List<Remedy> remedies = new ArrayList<>();
    private Optional<RunControl> control = Optional.empty();
    private boolean planned;

    ReviewViewModel(ClusterConnection connection, Session session, Background background, ReviewDialog.Form form) {
        this.connection = connection;
        this.session = session;
        this.background = background;
        this.form = form;
        planning = new LatestTask(background);
    }

    void replan() {
        planning.forget();
        try {
            ChangeRequest request = form.request();
            for (Remedy remedy : remedies) {
                request = request.with(remedy).orElse(request);
            }
            plan(request, Ready::new);
        } catch (BadInputException incomplete) {
            form.preview()
                    .ifPresentOrElse(
                            preview -> plan(preview, review -> new Incomplete(review.plan(), incomplete.getMessage())),
                            () -> state.set(new Message(incomplete.getMessage(), false)));
        }
    }

    /** Only the first plan reads the cluster anew. A drain never does, so that its dialog opens at once after a drag. */
    private void plan(ChangeRequest request, Function<Review, State> toState) {
        Optional<Cluster> shown = connection.cluster();
        boolean readsAnew = !planned && !(request instanceof DrainRequest);
        state.set(planned ? new Replanning() : new Message("Making the plan…", false));
        planned = true;
        planning.run(
                () -> readsAnew
                        ? session.changes().review(request)
                        : session.changes().preview(request, shown),
                review -> state.set(toState.apply(review)),
                message -> state.set(new Message(message, true)));
    }

    private Optional<Review> review() {
        return state.get() instanceof Ready ready ? Optional.of(ready.review()) : Optional.empty();
    }

    boolean canRun() {
        return review().filter(review -> !review.plan().isBlocked() && review.hasWork())
                .isPresent();
    }

    /** The edits of a plan that the profile may not run, so that they can be exported instead. */
    List<ConfigEdit> exportable() {
        return review().filter(review -> review.plan().blockers().stream()
                        .anyMatch(blocker -> blocker.kind() == ConcernKind.NOT_ALLOWED))
                .map(Review::request)
                .map(request -> request instanceof ConfigRequest config ? config.edits() : List.<ConfigEdit>of())
                .orElse(List.of());
    }

    /** A remedy is offered where it removes a blocker, and every other blocker has one too. */
    boolean offers(Remedy way) {
        return review().filter(review -> review.plan().blockers().stream()
                                .noneMatch(blocker -> blocker.remedies().isEmpty())
                        && review.plan().blockers().stream()
                                .anyMatch(blocker -> blocker.remedies().contains(way)))
                .flatMap(review -> review.request().with(way))
                .isPresent();
    }

    void choose(Remedy way) {
        remedies.add(way);
        replan();
    }

    /** The cluster, and what the plan does beyond its own nodes. This stays in view however long the plan is. */
    String scope() {
        return "on " + Words.printable(session.profile().name())
                + review().stream()
                        .flatMap(review -> review.plan().reach().stream())
                        .map(" · "::concat)
                        .collect(joining());
    }

    void run() {
        if (!canRun()) {
            return;
        }
        Review review = review().orElseThrow();
        RunControl started = new RunControl(this::showProgress);
        control = Optional.of(started);
        notice.set("");
        state.set(new Running(Optional.empty()));
        background.run(() -> session.changes().run(review, started), this::ended, message -> {
            connection.reloadHistory();
            notice.set(message);
            state.set(new Ready(review));
        });
    }

    void stop() {
        control.ifPresent(RunControl::cancel);
    }

    /** Steps can end faster than the window draws, so only the latest report is shown. */
    private void showProgress(JournalEntry entry) {
        if (unshownProgress.getAndSet(entry) == null) {
            background.onUiThread(() -> state.set(new Running(Optional.ofNullable(unshownProgress.getAndSet(null)))));
        }
    }

    private void ended(Outcome outcome) {
        connection.reloadHistory();
        if (outcome instanceof Outcome.NotRun notRun) {
            notice.set("The cluster has changed since that plan was made, so nothing was run. This is the plan"
                    + " as things stand now.");
            state.set(new Ready(notRun.fresh()));
            return;
        }
        Outcome.Ran ran = (Outcome.Ran) outcome;
        JournalEntry entry = ran.entry();
        if (entry.changesConfig() || entry.isPart()) {
            connection.refresh();
        }
        if (entry.status() == JournalEntry.Status.DONE || entry.status() == JournalEntry.Status.WAITING) {
            form.accepted();
        } else {
            notice.set(ran.report()
                    .map(report -> describeRollback(entry, report))
                    .or(() -> entry.kind().explainFailure(entry))
                    .orElse(""));
        }
        state.set(new Ended(ran));
    }

    private static String describeRollback(JournalEntry failed, Rollback.Report report) {
        String cause = failed.lines().stream()
                .map(JournalEntry.Line::detail)
                .filter(detail -> !detail.isEmpty())
                .distinct()
                .collect(joining(" "));
        boolean complete = report.rollback().status() == JournalEntry.Status.DONE;
        return Words.printable(cause + " " + report.sentence())
                + (complete ? "" : " Fix the cause below, then try the rollback again.");
    }
}
