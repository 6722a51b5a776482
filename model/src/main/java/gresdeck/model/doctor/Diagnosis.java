package gresdeck.model.doctor;

import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One finding of the doctor.
 *
 * @param subject the partition or setting that it is about; empty where it is about its nodes themselves
 * @param gpus the IDX that it wastes or puts at risk, by node
 * @param plan the change that fixes it, where Gresdeck can make one
 * @param snippet lines or commands to use by hand; may be empty
 * @param jobs the ids of the jobs that it is about
 */
public record Diagnosis(
        Finding finding,
        String title,
        String subject,
        Map<String, List<Integer>> gpus,
        List<String> evidence,
        Optional<ChangeRequest> plan,
        String snippet,
        List<Long> jobs) {
    private static final String PARTITION = "partition ";

    static Diagnosis of(Rule rule, Finding.Severity severity, List<String> nodes, String message, String fix) {
        return of(
                new Finding(rule.id(), severity, nodes, "", 0, Words.printable(message), Words.printable(fix)),
                rule.title);
    }

    static Diagnosis of(Finding finding, String title) {
        return new Diagnosis(finding, title, "", Map.of(), List.of(), Optional.empty(), "", List.of());
    }

    Diagnosis about(String newSubject) {
        return new Diagnosis(finding, title, Words.printable(newSubject), gpus, evidence, plan, snippet, jobs);
    }

    Diagnosis titled(String newTitle) {
        return new Diagnosis(finding, newTitle, subject, gpus, evidence, plan, snippet, jobs);
    }

    Diagnosis about(Partition partition) {
        return about(PARTITION + partition.name());
    }

    Diagnosis affecting(Map<String, List<Integer>> newGpus) {
        return new Diagnosis(finding, title, subject, newGpus, evidence, plan, snippet, jobs);
    }

    Diagnosis withEvidence(List<String> lines) {
        List<String> printable = lines.stream().map(Words::printable).toList();
        return new Diagnosis(finding, title, subject, gpus, printable, plan, snippet, jobs);
    }

    Diagnosis fixedBy(Optional<? extends ChangeRequest> request) {
        return new Diagnosis(
                finding, title, subject, gpus, evidence, request.map(ChangeRequest.class::cast), snippet, jobs);
    }

    Diagnosis fixedBy(List<ConfigEdit> edits) {
        return fixedBy(Optional.of(ConfigRequest.of(edits)).filter(request -> !edits.isEmpty()));
    }

    Diagnosis aboutJobs(List<Job> subjects) {
        return new Diagnosis(
                finding,
                title,
                subject,
                gpus,
                evidence,
                plan,
                snippet,
                subjects.stream().map(Job::id).toList());
    }

    Diagnosis withSnippet(String text) {
        return new Diagnosis(finding, title, subject, gpus, evidence, plan, Words.printableLines(text), jobs);
    }

    /** Whether a reset or a reboot is the next step. A fault of the fabric or a port has a title of its own, and no reset or reboot mends it. */
    public boolean callsForRepair() {
        return finding.rule().equals(Rule.UNHEALTHY_GPU.id()) && title.equals(Rule.UNHEALTHY_GPU.title);
    }

    public boolean isMinorFault() {
        return finding.rule().equals(Rule.GPU_WARNING.id());
    }

    public int cost() {
        return gpus.values().stream().mapToInt(List::size).sum();
    }

    /** Such as "partition train" or "gpu[01-02]". */
    public String place() {
        return !subject.isEmpty()
                ? subject
                : finding.nodes().isEmpty() ? "the cluster" : Words.shortened(Hostlist.fold(finding.nodes()), 80);
    }

    /** The keys stored to mute it. Each node has its own, so that the same fault on another node still shows. */
    public List<String> muteKeys() {
        return (subject.isEmpty() && !finding.nodes().isEmpty() ? finding.nodes().stream() : Stream.of(subject))
                .map(what -> finding.rule() + " " + what)
                .toList();
    }

    /** Whether it belongs to this rule and, unless {@code where} is empty, to that partition, setting or hostlist. */
    public boolean matches(String rule, String where) {
        return finding.rule().equals(rule)
                && (where.isEmpty()
                        || subject.equals(where)
                        || subject.equals(PARTITION + where)
                        || !Collections.disjoint(finding.nodes(), Hostlist.expand(where)));
    }

    /** Present for an idle allocation whose job still runs. */
    public Optional<Job> idleJob(Cluster cluster) {
        return isIdleAllocation() ? cluster.job(jobs.get(0)) : Optional.empty();
    }

    public boolean isIdleAllocation() {
        return finding.rule().equals(Rule.IDLE_ALLOCATION.id());
    }

    /** Free GPUs that no job can get, for lack of memory or CPUs. */
    public boolean isStranded() {
        return finding.rule().equals(Rule.STRANDED_BY_MEMORY.id())
                || finding.rule().equals(Rule.STRANDED_BY_CPUS.id());
    }
}
