package gresdeck.model.doctor;

import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.Wish;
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
 * @param plan the change that mends it, where Gresdeck can make one
 * @param snippet lines or commands to use by hand; may be empty
 */
public record Diagnosis(
        Finding finding,
        String title,
        String subject,
        Map<String, List<Integer>> gpus,
        List<String> evidence,
        Optional<Wish> plan,
        String snippet) {
    static Diagnosis of(Rule rule, Finding.Severity severity, List<String> nodes, String message, String fix) {
        return of(
                new Finding(rule.id(), severity, nodes, "", 0, Words.printable(message), Words.printable(fix)),
                rule.title);
    }

    static Diagnosis of(Finding finding, String title) {
        return new Diagnosis(finding, title, "", Map.of(), List.of(), Optional.empty(), "");
    }

    Diagnosis about(String newSubject) {
        return new Diagnosis(finding, title, Words.printable(newSubject), gpus, evidence, plan, snippet);
    }

    Diagnosis costing(Map<String, List<Integer>> newGpus) {
        return new Diagnosis(finding, title, subject, newGpus, evidence, plan, snippet);
    }

    Diagnosis shownBy(List<String> lines) {
        return new Diagnosis(
                finding,
                title,
                subject,
                gpus,
                lines.stream().map(Words::printable).toList(),
                plan,
                snippet);
    }

    Diagnosis mendedBy(Optional<? extends Wish> wish) {
        return new Diagnosis(finding, title, subject, gpus, evidence, wish.map(Wish.class::cast), snippet);
    }

    Diagnosis mendedBy(List<ConfigEdit> edits) {
        return mendedBy(Optional.of(new Wish.Configure(edits, Wish.FeatureTarget.BOTH, false))
                .filter(wish -> !edits.isEmpty()));
    }

    Diagnosis byHand(String text) {
        return new Diagnosis(finding, title, subject, gpus, evidence, plan, Words.printableLines(text));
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

    /** What muting it stores. A node has its own key, so that the same fault on another node still shows. */
    public List<String> muteKeys() {
        return (subject.isEmpty() && !finding.nodes().isEmpty() ? finding.nodes().stream() : Stream.of(subject))
                .map(what -> finding.rule() + " " + what)
                .toList();
    }

    /** Whether it is of this rule, and if a place is given, about that partition, setting or one of those nodes. */
    public boolean matches(String rule, String where) {
        return finding.rule().equals(rule)
                && (where.isEmpty()
                        || subject.equals(where)
                        || subject.equals("partition " + where)
                        || !Collections.disjoint(finding.nodes(), Hostlist.expand(where)));
    }
}
