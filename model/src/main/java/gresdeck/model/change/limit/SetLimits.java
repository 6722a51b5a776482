package gresdeck.model.change.limit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes limits of exactly one QOS or association. {@code before} has the values that were set on it, not inherited ones. */
public record SetLimits(String cluster, LimitTarget target, List<LimitEdit> before, List<LimitEdit> after)
        implements Step {
    @Override
    public String summary() {
        return "Set on " + target.label() + ": "
                + IntStream.range(0, after.size())
                        .mapToObj(i -> after.get(i).name() + " " + before.get(i).valueText() + " → "
                                + after.get(i).valueText())
                        .collect(joining(", "));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations operations) {
        return List.of(operations.slurm("sacctmgr", arguments()));
    }

    /** Without partition="", the condition would also match the user's associations for single partitions. */
    List<String> arguments() {
        List<String> owner = target.isQos()
                ? List.of("qos", "where", "name=" + target.qos())
                : target.user().isEmpty()
                        ? List.of("account", "where", "name=" + target.account(), "cluster=" + cluster)
                        : List.of(
                                "user",
                                "where",
                                "name=" + target.user(),
                                "account=" + target.account(),
                                "cluster=" + cluster,
                                "partition="
                                        + (requireNonNullElse(target.partition(), "")
                                                        .isEmpty()
                                                ? "\"\""
                                                : target.partition()));
        return Stream.of(List.of("-i", "modify"), owner, List.of("set"), LimitEdit.words(after))
                .flatMap(List::stream)
                .toList();
    }

    private Answer<LimitOwner> stored(Query.Source source) {
        Answer<List<LimitOwner>> all = target.isQos()
                ? source.get(Accounting.QOS).map(List::copyOf)
                : source.get(Accounting.OWN_LIMITS).map(List::copyOf);
        return all.flatMap(owners -> owners.stream()
                .filter(owner -> LimitTarget.of(owner).equals(target))
                .findFirst()
                .map(Answer::of)
                .orElse(Answer.unknown("slurmdbd no longer lists " + target.label() + ".")));
    }

    private List<LimitEdit> valuesIn(List<Limit> limits) {
        return after.stream().map(edit -> edit.asIn(limits)).toList();
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromQueries(source -> stored(source).flatMap(owner -> {
            List<LimitEdit> found = valuesIn(owner.limits());
            if (!found.equals(after)) {
                return Answer.of(Verdict.of(
                        "It reads back as " + String.join(" ", LimitEdit.words(found)) + ".", found.equals(before)));
            }
            return source.get(Accounting.CONTROLLER_CACHE)
                    .map(cache -> Verdict.of(
                            owner instanceof Association one
                                            && cache.limitsOf(one)
                                                    .filter(this::lacksAValue)
                                                    .isPresent()
                                    ? "slurmdbd has the new value, but slurmctld does not enforce it. Check that slurmdbd can reach slurmctld."
                                    : "",
                            Verdict.Status.NOT_YET));
        }));
    }

    /** A limit that is cleared may still be inherited. */
    private boolean lacksAValue(List<Limit> enforced) {
        return after.stream()
                .anyMatch(edit ->
                        edit.value() != LimitEdit.NONE && !edit.asIn(enforced).equals(edit));
    }

    @Override
    public Recheck recheck(LastCheck now) {
        Answer<LimitOwner> owner = stored(now);
        return Recheck.unless(
                owner.value().isEmpty()
                        ? Optional.of(owner.whyUnknown())
                        : Optional.of("Someone else has changed that limit meanwhile, so it is left alone.")
                                .filter(text ->
                                        !valuesIn(owner.value().get().limits()).equals(before)),
                this);
    }
}
