package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;
import gresdeck.model.place.Advice;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Changes the partition, QOS, account or nice value of waiting jobs. With {@code override}, they may then preempt others. */
public record JobSetRequest(String jobs, Map<JobSetting, String> settings, boolean override) implements ChangeRequest {
    /** The change that follows the advice. Empty where only the job's owner can, by submitting it again. */
    public static Optional<ChangeRequest> following(Advice advice, Job job) {
        return Optional.ofNullable(advice.value()).flatMap(value -> switch (advice.option()) {
            case "partition", "qos" ->
                Optional.<ChangeRequest>of(new JobSetRequest(
                        job.label(), JobSetting.parse(List.of(advice.option() + "=" + value)), false));
            case "time" -> Optional.<ChangeRequest>of(new JobActionRequest(JobAction.TIME_LIMIT, job.label(), value));
            default -> Optional.<ChangeRequest>empty();
        });
    }

    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder("Set " + Words.printable(String.join(" ", SetJob.words(settings)))
                + " on job " + Words.shortened(jobs, 80));
        JobSetPlanner planner = new JobSetPlanner(plan, facts, override);
        planner.requireKnown(settings);
        for (JobSelector selector : JobSelector.parse(jobs)) {
            selector.require(facts.cluster())
                    .forEach(job -> planner.add(
                            job.label().contains("+") ? job.label() : selector.targetFor(job), job, settings));
        }
        planner.finish();
        return plan.build();
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return remedy == Remedy.OVERRIDE ? Optional.of(new JobSetRequest(jobs, settings, true)) : Optional.empty();
    }

    @Override
    public ChangeKind kind() {
        return new JobChange();
    }
}
