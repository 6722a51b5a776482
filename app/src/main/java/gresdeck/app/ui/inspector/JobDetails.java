package gresdeck.app.ui.inspector;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.jobs.JobsViewModel;
import gresdeck.app.ui.review.LimitForm;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.change.job.JobSetRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.fact.Answer;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.place.WaitCause;
import gresdeck.model.place.WaitExplanation;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** The inspector's page for a job. For one that waits, it begins with the cause and what can be done about it. */
final class JobDetails extends InspectorPage {
    private record Extras(
            Job job,
            Optional<WaitExplanation> why,
            Optional<LimitUse> limit,
            Optional<LimitOwner> setter,
            Answer<Map<String, String>> files) {}

    private final UiServices ui;
    private final JobsViewModel jobs;
    private final DoctorViewModel doctor;
    private final SerialTask reading;
    private final Runnable showAgain;
    private Optional<Extras> extras = Optional.empty();
    private @Nullable Cluster askedOf;
    private long askedFor;

    JobDetails(
            ViewState state,
            UiServices ui,
            JobsViewModel jobs,
            DoctorViewModel doctor,
            TextPane body,
            Runnable showAgain) {
        super(state, body);
        this.ui = ui;
        this.jobs = jobs;
        this.doctor = doctor;
        this.showAgain = showAgain;
        reading = new SerialTask(ui.connection().tasks(), showAgain);
    }

    void show(Job job) {
        Optional<Extras> known = extras.filter(one -> one.job().id() == job.id());
        read(job, known);
        heading("Job " + job.label(), Words.lower(Words.printable(job.state())), job.isPending() ? "plain" : "note");
        body.addText(Widgets.clip(job.name(), 400), "muted");
        if (job.evidence() == Job.Evidence.SUSPECT) {
            body.addCallout(
                    "This job's record is not in the usual shape. Only what the nodes bear out is shown on the map.",
                    "warning");
        }
        if (job.isPending()) {
            known.filter(one -> one.why().isPresent())
                    .ifPresentOrElse(
                            this::showWhy,
                            () -> body.addCallout("Slurm says that " + WaitReasons.explain(job.reason()), "plain"));
        }
        doctor.idleFinding(job.id()).filter(found -> jobs.idleGpus(job) > 0).ifPresent(this::showIdle);
        showFacts(job);
        known.flatMap(one -> one.files().value())
                .filter(files -> !files.isEmpty())
                .ifPresent(this::showFiles);
        List<Cluster.Holding> holdings = cluster().holdings(job);
        if (!holdings.isEmpty()) {
            section("Holds " + Words.count(holdings.size(), "GPU"));
            body.addText(Words.shortened(AllocationExport.indexMap(holdings).replace("; ", "\n"), 2000), "mono");
        }
        known.flatMap(Extras::why).ifPresent(this::showReasons);
    }

    @SuppressWarnings("ReferenceEquality") // Each reading is a new object.
    private void read(Job job, Optional<Extras> known) {
        if (state.isPast.get() || (askedOf == cluster() && askedFor == job.id()) || reading.deferIfBusy()) {
            return;
        }
        askedOf = cluster();
        askedFor = job.id();
        ui.connection()
                .ifRead((session, cluster) -> reading.run(
                        () -> {
                            Optional<Pool> pool = Optional.of(job)
                                    .filter(Job::isPending)
                                    .map(unused -> session.config().queuePool(cluster));
                            Optional<LimitUse> limit = pool.flatMap(one -> Optional.ofNullable(
                                            WaitCause.ofQueue(one, List.of()).get(job.id())))
                                    .flatMap(WaitCause::limit);
                            return new Extras(
                                    job,
                                    pool.map(one -> WaitExplanation.of(one, job)),
                                    limit,
                                    limit.flatMap(use -> session.reader()
                                            .scheduler()
                                            .accounting()
                                            .value()
                                            .map(accounting -> accounting.setter(use))),
                                    known.map(Extras::files)
                                            .orElseGet(() -> session.reader().filesOf(job)));
                        },
                        made -> {
                            extras = Optional.of(made);
                            showAgain.run();
                        },
                        ui.notices()::warn));
    }

    private void showWhy(Extras known) {
        WaitExplanation why = known.why().orElseThrow();
        boolean never = why.forecast()
                .flatMap(Forecast::scheduled)
                .filter(row -> row.outcome() == Schedule.Outcome.NEVER)
                .isPresent();
        body.addCallout(why.headline(), never ? "bad" : "note");
        FlowPane buttons = new FlowPane(6, 6);
        if (ui.connection().canChange()) {
            known.setter()
                    .ifPresent(owner -> buttons.getChildren()
                            .add(Widgets.styled(
                                    Widgets.small(
                                            "raise-limit",
                                            "Edit the limit…",
                                            () -> LimitForm.open(
                                                    ui, owner, known.limit().map(LimitUse::limit))),
                                    Styles.ACCENT)));
        }
        why.forecast().flatMap(Forecast::advice).ifPresent(advice -> {
            body.addText("To start now: " + advice.text(), "strong");
            JobSetRequest.following(advice, known.job())
                    .filter(request -> ui.connection().canChange())
                    .ifPresent(request -> buttons.getChildren()
                            .add(Widgets.small(
                                    "apply-advice",
                                    "Apply that…",
                                    () -> ReviewDialog.open(
                                            ui, "Change job " + known.job().label(), "Change", () -> request))));
        });
        buttons.getChildren().add(Widgets.small("Try changes in What if", () -> {
            state.page.set(PageId.WHAT_IF);
            state.whatIfRequest.set("sbatch " + why.request());
        }));
        body.add(buttons);
        why.details().forEach(detail -> body.addText(detail, "fine"));
    }

    private void showReasons(WaitExplanation why) {
        why.forecast()
                .map(forecast -> forecast.withoutPlugins().orElse(forecast))
                .filter(forecast -> !forecast.passedOver().isEmpty())
                .ifPresent(forecast -> {
                    section("Passed over");
                    forecast.passedOver().stream()
                            .limit(12)
                            .forEach(passed -> body.addText(Widgets.clip(passed.sentence(), 240), "fine"));
                });
    }

    private void showIdle(Diagnosis found) {
        body.addCallout(found.finding().message(), "warning");
        body.add(new FlowPane(
                6,
                6,
                Widgets.small(
                        "Copy a note",
                        () -> ui.exports().copy(found.snippet() + "\n", "a command that tells the owner")),
                Widgets.small("Mute", () -> doctor.mute(found, true))));
    }

    private void showFacts(Job job) {
        section("Job");
        fact("User", job.user());
        fact("Account", job.owner().account());
        fact("Partition", job.partition());
        fact("QOS", job.field("QOS"));
        fact("Nice", job.field("Nice"));
        fact("JobId", job.label().equals(Long.toString(job.id())) ? "" : Long.toString(job.id()));
        fact("Asked for", job.gpuRequest());
        fact(
                "GPU load",
                cluster().holdings(job).isEmpty()
                        ? ""
                        : jobs.load(job).stream()
                                .mapToObj(load -> Math.round(load) + " %")
                                .findFirst()
                                .orElse("not known"));
        fact("CPUs", job.field("NumCPUs"));
        fact(
                "Memory",
                Words.items(job.tres()).stream()
                        .filter(item -> item.startsWith("mem="))
                        .map(item -> item.substring("mem=".length()))
                        .collect(joining()));
        fact("Nodes", job.nodeList());
        time("Submitted", job.timing().submitted());
        time("Started", job.isPending() ? null : job.timing().start());
        time(
                job.isOnNodes() ? "Ends by" : "Ended",
                job.isOnNodes()
                        ? job.latestEnd().orElse(null)
                        : job.isPending() ? null : job.timing().end());
        fact(
                "Time limit",
                Optional.ofNullable(job.timing().limit()).map(Times::slurmLimit).orElse("none"));
    }

    private void showFiles(Map<String, String> files) {
        for (Map.Entry<String, String> name : List.of(
                Map.entry("Command", "Command"),
                Map.entry("StdOut", "Output"),
                Map.entry("StdErr", "Errors"),
                Map.entry("WorkDir", "Folder"))) {
            String path = files.getOrDefault(name.getKey(), "");
            if (!path.isEmpty() && !(name.getKey().equals("StdErr") && path.equals(files.get("StdOut")))) {
                Hyperlink link = Widgets.styled(
                        Widgets.link(
                                Widgets.clip(path, 300), () -> ui.exports().copy(Words.printable(path), "the path")),
                        "mono");
                link.setWrapText(true);
                link.setMinHeight(Region.USE_PREF_SIZE);
                body.add(Widgets.row(12, Widgets.fixed(name.getValue(), "muted"), Widgets.spacer(), link));
            }
        }
    }
}
