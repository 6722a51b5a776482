package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StepReport;
import gresdeck.model.plan.Wish;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A plan with the exact commands of each step, and the wish from which it can be made anew.
 *
 * @param closesEntry whether it has no steps, but settles a change that was cut short
 * @param refusal why this profile may not run it; the plan then lists that as its first blocker
 */
public record Review(
        Wish wish, Plan plan, Map<Step, List<String>> commands, Optional<String> refusal, boolean closesEntry) {
    public boolean hasWork() {
        return !plan.isEmpty() || closesEntry;
    }

    /** What to say of a plan without steps. */
    public String whyEmpty() {
        return closesEntry
                ? "Nothing is left to change. Running it closes the journal entry."
                : "Nothing to do: it is so already.";
    }

    List<String> commandsOf(Step step) {
        return commands.getOrDefault(step, List.of());
    }

    public List<StepReport> report() {
        return StepReport.of(plan.steps().stream()
                .map(step -> new JournalEntry.Line("", step, commandsOf(step), JournalEntry.Progress.WAITING, ""))
                .toList());
    }
}
