package gresdeck.model.doctor;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.check.Registration;
import gresdeck.model.config.edit.DriftRemedy;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Faults in the config files, and differences between the files and the running cluster. */
final class ConfigFaults {
    /** Findings of the config check that only say what it could not see. */
    private static final Set<String> NOT_SEEN =
            Set.of("autodetect", "no-slurm-conf", "no-gres-conf", "no-topology-conf", "files-not-seen");

    private static final String CONFIG_CHECK = "config-files";

    private ConfigFaults() {}

    static void check(RuleContext context) {
        DoctorInput.Config config = context.input.config();
        if (config.files().isEmpty()) {
            context.cannotCheck(Rule.CONFIG_DRIFT, List.of(), config.whyMissing());
            context.cannotCheck(CONFIG_CHECK, List.of(), config.whyMissing());
            return;
        }
        checkFaults(context, config.faults());
        checkDrift(context, config.files().get());
    }

    /** One mistake often repeats on many lines, so faults of the same rule in one file are reported together. */
    private static void checkFaults(RuleContext context, List<Finding> faults) {
        record Cause(String rule, Finding.Severity severity, String file) {}
        Map<Cause, List<Finding>> byCause = new LinkedHashMap<>();
        for (Finding fault : faults) {
            if (NOT_SEEN.contains(fault.rule())) {
                context.cannotCheck(CONFIG_CHECK, fault.nodes(), fault.message());
            } else {
                byCause.computeIfAbsent(
                                new Cause(fault.rule(), fault.severity(), fault.file()), key -> new ArrayList<>())
                        .add(fault);
            }
        }
        byCause.values().forEach(group -> reportFaults(context, group));
    }

    private static void reportFaults(RuleContext context, List<Finding> group) {
        List<String> nodes = group.stream()
                .flatMap(fault -> fault.nodes().stream())
                .distinct()
                .toList();
        Finding first = group.get(0).on(nodes);
        List<String> evidence = new ArrayList<>(quotedLine(context, first));
        group.stream().skip(1).forEach(fault -> evidence.add("Likewise " + fault.place() + ": " + fault.message()));
        nodes.stream()
                .flatMap(name -> context.cluster.node(name).stream())
                .flatMap(node -> Registration.refused(node).stream())
                .filter(refused -> !refused.reason().isEmpty() && refused.isExplainedBy(first))
                .limit(3)
                .forEach(refused ->
                        evidence.add("Slurm's reason for " + refused.node().name() + ": " + refused.reason()));
        String title = "A fault in " + (first.file().isEmpty() ? "the config" : Words.printable(first.file()));
        context.report(Diagnosis.of(first, title)
                .about(nodes.isEmpty() ? first.place() : "")
                .affecting(affectedGpus(context, first))
                .withEvidence(evidence));
    }

    private static void checkDrift(RuleContext context, Deployment files) {
        Rule rule = Rule.CONFIG_DRIFT;
        if (context.cluster.config().get("SelectType").isEmpty()
                || !files.main().has(ConfigSet.SLURM)) {
            context.cannotCheck(rule, List.of(), "It takes both slurm.conf and the output of 'scontrol show config'.");
            return;
        }
        for (Finding drift : Drift.find(context.cluster, files)) {
            Finding finding = new Finding(
                    rule.id(),
                    drift.severity(),
                    drift.nodes(),
                    drift.file(),
                    drift.line(),
                    drift.message(),
                    drift.fix());
            String place = drift.line() == 0 ? ConfigSet.SLURM : drift.place();
            context.report(Diagnosis.of(finding, rule.title)
                    .about(drift.nodes().isEmpty() ? place : "")
                    .affecting(affectedGpus(context, drift))
                    .withEvidence(quotedLine(context, drift))
                    .fixedBy(DriftRemedy.of(drift, context.cluster, files).stream()
                            .toList()));
        }
    }

    private static List<String> quotedLine(RuleContext context, Finding finding) {
        return context.files().stream()
                .flatMap(files -> Stream.of(
                                files.slurmLines(),
                                files.gresLines(),
                                files.linesOf(ConfigSet.CGROUP),
                                files.linesOf(ConfigSet.TOPOLOGY))
                        .flatMap(List::stream))
                .filter(line ->
                        line.number() == finding.line() && line.file().name().equals(finding.file()))
                .limit(1)
                .map(line -> line.place() + ": " + Words.shortened(ConfigFile.withoutPasswords(line.plain()), 300))
                .toList();
    }

    private static Map<String, List<Integer>> affectedGpus(RuleContext context, Finding finding) {
        List<Node> nodes = finding.nodes().stream()
                .flatMap(name -> context.cluster.node(name).stream())
                .toList();
        return finding.isError() ? RuleContext.gpus(nodes, gpu -> true) : Map.of();
    }
}
