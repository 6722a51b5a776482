package gresdeck.model.change.job;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Job;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** New settings for a job that waits. */
public record SetJob(JobRun run, Map<JobSetting, String> before, Map<JobSetting, String> after) implements Step {
    static List<String> words(Map<JobSetting, String> settings) {
        return new TreeMap<>(settings)
                .entrySet().stream()
                        .map(one -> one.getKey().key + "=" + one.getValue())
                        .toList();
    }

    static boolean has(Job job, Map<JobSetting, String> settings) {
        return settings.entrySet().stream().allMatch(one -> one.getKey().isMet(job, one.getValue()));
    }

    @Override
    public String summary() {
        return "Change " + run.mention() + ": "
                + new TreeMap<>(after)
                        .entrySet().stream()
                                .map(one -> one.getKey().key + " " + before.get(one.getKey()) + " → " + one.getValue())
                                .collect(joining(", "));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.scontrol(
                Stream.concat(Stream.of("update", "JobId=" + run.target()), words(after).stream())
                        .toList()));
    }

    /** A job that starts keeps only the one of its partitions that it runs in. */
    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            List<Job> records = run.records(cluster);
            return Verdict.of(
                    records.isEmpty()
                            ? "Slurm no longer shows " + run.mention() + "."
                            : records.stream()
                                    .filter(job -> !after.entrySet().stream()
                                            .allMatch(one -> one.getKey().isMet(job, one.getValue())
                                                    || (!job.isPending()
                                                            && Words.items(one.getValue())
                                                                    .contains(one.getKey()
                                                                            .of(job)))))
                                    .findFirst()
                                    .map(job -> "Job " + job.label() + " reads back with "
                                            + String.join(
                                                    " ",
                                                    words(after.keySet().stream()
                                                            .collect(toMap(key -> key, key -> key.of(job)))))
                                            + ".")
                                    .orElse(""),
                    records.stream().allMatch(job -> has(job, before)));
        });
    }

    @Override
    public Recheck recheck(LastCheck now) {
        List<Job> records = run.records(now.cluster());
        boolean isSame = !records.isEmpty()
                && records.stream().allMatch(job -> run.is(job) && job.isPending() && has(job, before));
        return Recheck.unless(
                Optional.of("Job " + run.target()
                                + " has started, ended or been changed meanwhile, so it is left alone.")
                        .filter(text -> !isSame),
                this);
    }
}
