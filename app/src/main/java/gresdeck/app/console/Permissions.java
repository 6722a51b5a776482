package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.model.access.Profile;
import gresdeck.model.accounting.UserRights;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Procedure;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Words;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/** Decides which plans a profile may run on a source. */
record Permissions(Profile profile, ClusterSource source) {
    Optional<String> whyReadOnly() {
        if (profile.kind() == Profile.Kind.FILES) {
            return Optional.of(
                    "This is saved output or config, so no node can be changed. Connect to the cluster itself.");
        }
        return readOnlyProfile();
    }

    private Optional<String> readOnlyProfile() {
        return profile.rights().readOnly()
                ? Optional.of("The profile " + Words.quoted(profile.name()) + " is read-only.")
                : Optional.empty();
    }

    Optional<String> whyRefused(Plan plan, Predicate<Step> canRun) {
        long fileEdits = plan.steps().stream()
                .filter(step -> step.fileEdit().isPresent())
                .count();
        boolean editsLater = plan.procedure().filter(Procedure::leadsToFileEdit).isPresent();
        boolean editsCheckout = !profile.site().configFolder().isEmpty()
                && plan.steps().stream()
                        .flatMap(step -> step.fileEdit().stream())
                        .allMatch(CheckoutRunner::isLocal);
        if ((fileEdits > 0 || editsLater)
                && (profile.site().exportOnly()
                        || (!profile.site().configFolder().isEmpty() && !editsCheckout))) {
            return readOnlyProfile()
                    .or(() -> Optional.of("The profile " + Words.quoted(profile.name())
                            + (profile.site().exportOnly()
                                    ? " is export-only, so it writes no config file. Give it a local checkout instead, and Gresdeck writes there."
                                    : " writes config files only to its local checkout.")));
        }
        // A local folder of config files may be edited, although it has no nodes to change.
        boolean onlyFiles = fileEdits == plan.steps().size()
                && plan.procedure().isEmpty()
                && source.commandRunner().isPresent();
        if (editsLater
                && source.commandRunner().isPresent()
                && source.commandRunner().get().hosts().isEmpty()) {
            return whyReadOnly()
                    .or(() -> Optional.of(Words.quoted(profile.name())
                            + " cannot carry out this change's later steps. Connect to a real cluster."));
        }
        return (onlyFiles ? readOnlyProfile() : whyReadOnly())
                .or(() -> plan.steps().stream()
                        .filter(canRun.negate())
                        .findFirst()
                        .map(step -> Words.quoted(profile.name()) + " cannot carry out this step: " + step.summary()
                                + ". Connect to a real cluster."));
    }

    /** A warning, so that a user without the right can still look at a plan. */
    static Plan withMissingRight(Plan plan, Facts facts) {
        UserRights.Level needed = plan.steps().stream()
                .map(Step::needsLevel)
                .reduce(UserRights.Level.NONE, BinaryOperator.maxBy(Enum::compareTo));
        return Optional.of(needed)
                .filter(level -> level != UserRights.Level.NONE)
                .flatMap(level -> facts.rightsWithoutSudo())
                .flatMap(rights -> rights.whyRefused(needed))
                .map(why -> plan.withWarning(ConcernKind.NO_RIGHTS, "Slurm will refuse this: " + why))
                .orElse(plan);
    }

    /** An entry is undone or finished only on its own cluster, and only once it has ended. */
    Plan plan(Replay replay, Facts facts) {
        JournalEntry entry = replay.entry();
        Plan none = new PlanBuilder(replay.title()).build();
        String name = source.name();
        // A shared journal is on the cluster itself, so its entries are this cluster's by whichever address it was
        // reached.
        if ((!entry.cluster().equals(source.address()) && facts.history().isOwn(entry))
                || (entry.clusterName() != null && !entry.clusterName().equals(name))) {
            return none.withBlocker(
                    ConcernKind.JOURNAL,
                    "That change was made to another cluster, "
                            + Objects.requireNonNullElse(entry.clusterName(), entry.cluster()) + ".");
        }
        if (!facts.history().isOwn(entry)
                && !entry.isOpenPart()
                && (replay.isUndo() || !entry.isPart())
                && !facts.history().isOwnChange(entry)) {
            return none.withBlocker(
                    ConcernKind.NOT_ALLOWED,
                    "That change is in the journal of " + Words.printable(entry.admin())
                            + ", and can be finished or undone only from there.");
        }
        if (entry.status() == JournalEntry.Status.RUNNING) {
            return none.withBlocker(ConcernKind.JOURNAL, "That change is still running.");
        }
        Plan plan = replay.plan(facts);
        return entry.clusterName() != null || name.isEmpty()
                ? plan
                : plan.withWarning(
                        ConcernKind.JOURNAL,
                        "This entry is from an earlier Gresdeck, which did not note the cluster's name. If"
                                + " you reach several clusters through " + entry.cluster()
                                + ", make sure that it was about " + name + ".");
    }
}
