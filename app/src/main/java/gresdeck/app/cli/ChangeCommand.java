package gresdeck.app.cli;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.StepReport;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A command that changes the cluster: it prints its plan, then asks. */
abstract class ChangeCommand extends Subcommand {
    private static final int MOST_TRIES = 10;
    private static final int JOBS_LISTED = 30;

    @Option(
            names = {"-y", "--yes"},
            description = "Run the plan without asking.")
    private boolean yes;

    @Option(names = "--dry-run", description = "Only print the plan.")
    private boolean dryRun;

    private boolean drives;
    private int tries;

    /** Empty if there is nothing to do; the command has then printed why. */
    abstract Optional<ChangeRequest> request(Session session);

    /** Whether a change that waits is followed to its end. */
    boolean waits() {
        return false;
    }

    @Override
    public Integer call() {
        if (yes && !dryRun && cli().source.profile(cli().services).isEmpty()) {
            throw new BadInputException(
                    "With --yes, name the source (--ssh HOST, --local, --profile NAME or --demo), so that a"
                            + " script cannot change whichever cluster was open last.");
        }
        try (Session session = cli().open()) {
            Optional<ChangeRequest> request = request(session);
            if (!dryRun
                    && request.orElse(null) instanceof Replay replay
                    && replay.entry().isPart()
                    && !replay.isUndo()
                    && replay.remedy().isEmpty()) {
                return drive(
                        session,
                        replay.entry(),
                        () -> offer(session, session.changes().review(replay)));
            }
            int status = request.isEmpty()
                    ? Cli.FAILED
                    : offer(session, session.changes().review(request.get()));
            return status != Cli.DONE || dryRun
                    ? status
                    : next(session, request.orElseThrow())
                            .map(next -> offer(session, session.changes().review(next)))
                            .orElse(status);
        }
    }

    /** A further change, with a review of its own, once the first is done. */
    Optional<ChangeRequest> next(Session session, ChangeRequest done) {
        return Optional.empty();
    }

    private int drive(Session session, JournalEntry entry, Supplier<Integer> work) {
        if (drives) {
            return work.get();
        }
        drives = true;
        return session.driver().exclusively(entry, work).orElseGet(() -> {
            err().println("gresdeck: another copy of Gresdeck is carrying that change on, so this one"
                    + " leaves it alone.");
            return Cli.FAILED;
        });
    }

    private int offer(Session session, Review review) {
        print(review);
        // A read-only profile may still preview a change.
        if (dryRun
                && review.plan().blockers().stream().allMatch(blocker -> blocker.kind() == ConcernKind.NOT_ALLOWED)) {
            return Cli.DONE;
        }
        if (review.plan().isBlocked()) {
            err().println("gresdeck: blocked, and nothing was changed. "
                    + Words.printable(review.plan().blockers().get(0).message()) + flagHint(review));
            return Cli.FAILED;
        }
        if (dryRun || !review.hasWork()) {
            return Cli.DONE;
        }
        if (!yes && !cli().terminal.confirm("Run this plan?")) {
            err().println("Nothing was changed. Answer y, or give --yes, to run the plan.");
            return Cli.FAILED;
        }
        Outcome outcome;
        try (ProgressLine progress = new ProgressLine(cli().terminal)) {
            outcome = session.changes()
                    .run(review, new RunControl(entry -> entry.currentStep().ifPresent(progress::show)));
        }
        if (outcome instanceof Outcome.NotRun notRun) {
            err().println("The cluster has changed since that plan was made, so nothing was run.");
            if (yes && ++tries >= MOST_TRIES) {
                return Cli.FAILED;
            }
            if (review.request() instanceof Replay replay && replay.entry().isPart()) {
                // Another copy of Gresdeck may be running the procedure's next part.
                session.changes().awaitEnd(session.changes().history().lastPart(replay.entry()));
                return offer(session, session.changes().review(replay));
            }
            return offer(session, notRun.fresh());
        }
        Outcome.Ran ran = (Outcome.Ran) outcome;
        Words.nonEmpty(session.changes().sharingProblem())
                .forEach(problem -> err().println("Warning: " + Words.printable(problem)));
        if (ran.entry().isPart()) {
            return drives
                    ? follow(session, ran.entry())
                    : session.driver()
                            .exclusively(ran.entry(), () -> follow(session, ran.entry()))
                            .orElseGet(() -> {
                                out().println("Another copy of Gresdeck carries it on.");
                                return ran.entry().goesOn() ? Cli.DONE : report(ran);
                            });
        }
        if (ran.entry().status() == JournalEntry.Status.WAITING) {
            if (!waits()) {
                out().println(Words.printable(ran.entry().cause().orElse(""))
                        + " Then go on with 'gresdeck finish --wait "
                        + ran.entry().id() + "', or give up with 'gresdeck undo'.");
                return Cli.DONE;
            }
            out().println("It waits. If you stop here, go on later with 'gresdeck finish --wait "
                    + ran.entry().id() + "', or give up with 'gresdeck undo'.");
            await(session, ran.entry());
            return offer(session, session.changes().review(Replay.finish(ran.entry())));
        }
        return report(ran);
    }

    private int follow(Session session, JournalEntry first) {
        drives = true;
        tries = 0;
        PartPrinter printer = new PartPrinter(waits(), session.driver()::hasServer, out(), err());
        printer.ran(first);
        Outcome last = session.driver().follow(first, waits(), printer);
        if (last instanceof Outcome.NotRun notRun) {
            return offer(session, notRun.fresh());
        }
        Outcome.Ran ran = (Outcome.Ran) last;
        return ran.entry().goesOn() ? Cli.DONE : report(ran);
    }

    private static String flagHint(Review review) {
        Plan plan = review.plan();
        if (plan.isUnblockedBy(Remedy.RETRY)) {
            return " See 'gresdeck finish --retry', 'finish --skip' and 'undo'.";
        }
        if (plan.isUnblockedBy(Remedy.DRAIN_AND_WAIT)) {
            return review.request() instanceof Replay replay && replay.isUndo() ? "" : " --wait does that.";
        }
        return plan.isUnblockedBy(Remedy.SKIP_BUSY)
                ? " See --skip-busy and --override."
                : plan.isUnblockedBy(Remedy.OVERRIDE) ? " See --override." : "";
    }

    final void await(Session session, JournalEntry entry) {
        Set<String> said = new HashSet<>();
        session.changes().awaitIdle(entry, awaited -> {
            if (said.add(awaited)) {
                err().println("Waiting for " + Words.printable(awaited));
            }
        });
    }

    private void print(Review review) {
        Plan plan = review.plan();
        out().println(Words.printable(plan.title()));
        plan.rows()
                .forEach(row -> out().println("* " + row.cells().get(0) + "\n    "
                        + row.headings().get(1) + " " + row.cells().get(1) + ". "
                        + row.headings().get(2) + ": " + row.cells().get(2) + "."));
        for (StepReport step : review.report()) {
            out().println("  " + Words.printable(step.summary()));
            step.diffLines().forEach(line -> out().println("    " + Words.printable(line)));
            step.commands().forEach(command -> out().println("    $ " + Words.printable(command)));
        }
        plan.effects().forEach(effect -> out().println(Words.printable(effect)));
        JobEffect.sentences(plan.jobs(), JOBS_LISTED).forEach(sentence -> out().println(Words.printable(sentence)));
        plan.losses().forEach(loss -> out().println("Cannot be undone: " + Words.printable(loss)));
        plan.warnings().forEach(warning -> out().println("Warning: " + Words.printable(warning.message())));
        plan.blockers().forEach(blocker -> out().println("Blocked: " + Words.printable(blocker.message())));
        if (plan.isEmpty() && !plan.isBlocked()) {
            out().println(review.whyEmpty());
        }
    }

    private int report(Outcome.Ran ran) {
        JournalEntry entry = ran.entry();
        if (entry.status() == JournalEntry.Status.DONE) {
            if (entry.isPart()) {
                entry.report().forEach(step -> out().println("done: " + Words.printable(step.summary())));
            }
            entry.remarks().forEach(remark -> out().println("Warning: " + Words.printable(remark)));
            out().println((entry.report().isEmpty() ? "Closed, with no step run." : "Done and read back.")
                    + " Journal entry " + entry.id() + ".");
            return Cli.DONE;
        }
        Stream.concat(Stream.of(entry), ran.rollback().stream())
                .flatMap(one -> one.report().stream())
                .filter(line -> !line.detail().isEmpty())
                .map(line -> line.isOnNode() && !entry.isPart() ? "not every GPU could be set." : line.detail())
                .distinct()
                .forEach(detail -> err().println("gresdeck: " + Words.printable(detail)));
        entry.report()
                .forEach(line -> out().println(line.progress().word() + ": "
                        + Words.printable(line.summary()
                                + ((line.isOnNode() || line.first().isEmpty())
                                                && !line.detail().isEmpty()
                                        ? ". " + line.detail()
                                        : ""))));
        if (ran.report().isPresent()) {
            Rollback.Report report = ran.report().get();
            out().println(Words.printable(report.sentence())
                    + (report.rollback().status() == JournalEntry.Status.DONE
                            ? ""
                            : " Fix the cause, then run 'gresdeck finish "
                                    + report.rollback().id() + "'."));
            return Cli.FAILED;
        }
        Optional<String> explanation = entry.kind().explainFailure(entry);
        if (explanation.isPresent()) {
            out().println(explanation.get() + " Journal entry " + entry.id() + ".");
            return Cli.FAILED;
        }
        out().println(
                        entry.isPart()
                                ? "It has paused. Go on with 'gresdeck finish " + entry.id()
                                        + "', or give it up with 'gresdeck undo " + entry.id() + "'."
                                : entry.attempted().isEmpty()
                                        ? "Failed, and nothing was changed."
                                        : "Failed part-way. Try the rest again with 'gresdeck finish " + entry.id()
                                                + (entry.attempted().stream()
                                                                .allMatch(step -> !step.risk()
                                                                        .loss()
                                                                        .isEmpty())
                                                        ? "'."
                                                        : "', or take it back with 'gresdeck undo " + entry.id()
                                                                + "'."));
        return Cli.FAILED;
    }
}
