package gresdeck.app.cli;

import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Optional;
import picocli.CommandLine.Option;

/** A command that changes the cluster: it prints its plan, then asks. */
abstract class ChangeCommand extends Subcommand {
    @Option(
            names = {"-y", "--yes"},
            description = "Run the plan without asking.")
    private boolean yes;

    @Option(names = "--dry-run", description = "Only print the plan.")
    private boolean dryRun;

    /** Empty if there is nothing to wish for, which the command has then said. */
    abstract Optional<Wish> wish(Session session);

    @Override
    public Integer call() {
        if (yes && !dryRun && cli().source.profile(cli().deck).isEmpty()) {
            throw new BadInputException(
                    "With --yes, name the source (--ssh HOST, --local, --profile NAME or --demo), so that a script cannot change whichever cluster was open last.");
        }
        try (Session session = cli().open()) {
            Optional<Wish> wish = wish(session);
            return wish.isEmpty() ? Cli.FAILED : offer(session, session.review(wish.get(), session.read()));
        }
    }

    private int offer(Session session, Review review) {
        print(review);
        if (review.plan().isBlocked()) {
            err().println("gresdeck: blocked, and nothing was changed. "
                    + Words.printable(review.plan().blockers().get(0)));
            return Cli.FAILED;
        }
        if (dryRun || review.plan().isEmpty()) {
            return Cli.DONE;
        }
        if (!yes && !cli().terminal.confirm("Run this plan?")) {
            err().println("Nothing was changed. Answer y, or give --yes, to run the plan.");
            return Cli.FAILED;
        }
        Outcome outcome = session.run(review, new RunControl(entry -> {}));
        if (outcome instanceof Outcome.NotRun notRun) {
            err().println("The cluster has changed since that plan was made, so nothing was run.");
            return yes ? Cli.FAILED : offer(session, notRun.fresh());
        }
        return report(((Outcome.Ran) outcome).entry());
    }

    private void print(Review review) {
        Plan plan = review.plan();
        out().println(Words.printable(plan.title()));
        for (Step step : plan.steps()) {
            out().println("  " + Words.printable(step.summary()));
            review.commandsOf(step).forEach(command -> out().println("    $ " + Words.printable(command)));
        }
        plan.effects().forEach(effect -> out().println(Words.printable(effect)));
        plan.warnings().forEach(warning -> out().println("Warning: " + Words.printable(warning)));
        plan.blockers().forEach(blocker -> out().println("Blocked: " + Words.printable(blocker)));
        if (plan.isEmpty() && !plan.isBlocked()) {
            out().println("Nothing to do: it is so already.");
        }
    }

    private int report(JournalEntry entry) {
        if (entry.status() == JournalEntry.Status.DONE) {
            out().println("Done and read back. Journal entry " + entry.id() + ".");
            return Cli.DONE;
        }
        entry.lines().stream()
                .filter(line -> !line.detail().isEmpty())
                .map(JournalEntry.Line::detail)
                .distinct()
                .forEach(detail -> err().println("gresdeck: " + Words.printable(detail)));
        entry.lines()
                .forEach(line -> out().println(line.progress().word() + ": "
                        + Words.printable(line.step().summary())));
        out().println(
                        entry.attempted().isEmpty()
                                ? "Failed, and nothing was changed."
                                : "Failed part-way. Try the rest again with 'gresdeck finish " + entry.id()
                                        + "', or take it back with 'gresdeck undo " + entry.id() + "'.");
        return Cli.FAILED;
    }
}
