package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reason;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.DriftRemedy;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.WantedSettings;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What was changed and not seen through: faults and drift in the files, lost GPU settings, and old drains. */
final class Leftovers {
    private static final Duration FORGOTTEN_AFTER = Duration.ofDays(3);
    private static final Set<String> NOT_SEEN = Set.of("autodetect", "no-slurm-conf", "no-gres-conf", "files-not-seen");

    private static final String CHECK = "config-files";

    private Leftovers() {}

    static void check(Exam exam) {
        exam.facts
                .config()
                .files()
                .ifPresentOrElse(
                        files -> config(exam, files),
                        () -> Stream.of(Rule.CONFIG_DRIFT.id(), CHECK)
                                .forEach(rule -> exam.cannotCheck(
                                        rule, List.of(), exam.facts.config().whyMissing())));
        exam.facts
                .cards()
                .wanted()
                .ifPresentOrElse(
                        wanted -> settings(exam, wanted),
                        () -> exam.cannotCheck(
                                Rule.SETTINGS_DRIFT, List.of(), "The wanted GPU settings are not at hand."));
        drains(exam);
    }

    private static void config(Exam exam, Deployment files) {
        Map<List<Object>, List<Finding>> byCause = new LinkedHashMap<>();
        for (Finding fault : exam.facts.config().faults()) {
            if (NOT_SEEN.contains(fault.rule())) {
                exam.cannotCheck(CHECK, fault.nodes(), fault.message());
            } else {
                byCause.computeIfAbsent(List.of(fault.rule(), fault.severity(), fault.file()), key -> new ArrayList<>())
                        .add(fault);
            }
        }
        byCause.values().forEach(faults -> exam.report(ofCheck(exam, faults)));
        if (exam.cluster.config().get("SelectType").isEmpty() || !files.main().has(ConfigSet.SLURM)) {
            exam.cannotCheck(
                    Rule.CONFIG_DRIFT, List.of(), "It takes both slurm.conf and the output of 'scontrol show config'.");
            return;
        }
        for (Finding drift : Drift.find(exam.cluster, files)) {
            exam.report(located(
                            exam,
                            Diagnosis.of(
                                    new Finding(
                                            Rule.CONFIG_DRIFT.id(),
                                            drift.severity(),
                                            drift.nodes(),
                                            drift.file(),
                                            drift.line(),
                                            drift.message(),
                                            drift.fix()),
                                    Rule.CONFIG_DRIFT.title),
                            drift)
                    .about(drift.nodes().isEmpty() ? drift.line() == 0 ? ConfigSet.SLURM : drift.place() : "")
                    .mendedBy(
                            DriftRemedy.of(drift, exam.cluster, files).stream().toList()));
        }
    }

    /** One slip often repeats on many lines, and is reported once. */
    private static Diagnosis ofCheck(Exam exam, List<Finding> faults) {
        Finding first = faults.get(0);
        Finding all = new Finding(
                first.rule(),
                first.severity(),
                faults.stream()
                        .flatMap(fault -> fault.nodes().stream())
                        .distinct()
                        .toList(),
                first.file(),
                first.line(),
                first.message(),
                first.fix());
        Diagnosis found = located(
                        exam,
                        Diagnosis.of(
                                all,
                                "A fault in " + (all.file().isEmpty() ? "the config" : Words.printable(all.file()))),
                        all)
                .about(all.nodes().isEmpty() ? all.place() : "");
        return found.shownBy(Stream.concat(
                        found.evidence().stream(),
                        faults.stream().skip(1).map(fault -> "Likewise " + fault.place() + ": " + fault.message()))
                .toList());
    }

    private static Diagnosis located(Exam exam, Diagnosis diagnosis, Finding finding) {
        Stream<ConfigLine> lines = exam.files().stream()
                .flatMap(files -> Stream.concat(files.slurmLines().stream(), files.gresLines().stream()));
        return diagnosis
                .shownBy(lines.filter(line -> line.number() == finding.line()
                                && line.file().name().equals(finding.file()))
                        .limit(1)
                        .map(line -> line.place() + ": "
                                + Words.shortened(
                                        ConfigFile.of("", line.plain())
                                                .withoutPasswords()
                                                .text(),
                                        300))
                        .toList())
                .costing(
                        finding.isError()
                                ? Exam.gpus(
                                        finding.nodes().stream()
                                                .flatMap(name -> exam.cluster.node(name).stream())
                                                .toList(),
                                        gpu -> true)
                                : Map.of());
    }

    private static void settings(Exam exam, WantedSettings wanted) {
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        GpusByText evidence = new GpusByText();
        Map<String, List<GpuOrder>> byNode = wanted.byNode();
        byNode.forEach((name, orders) -> exam.cluster
                .node(name)
                .flatMap(node -> exam.scanFor(Rule.SETTINGS_DRIFT, node))
                .ifPresent(scan -> scan.slots().forEach(slot -> {
                    // The job scripts change a held GPU's mode for as long as its job runs.
                    boolean setByJob = exam.cluster.node(name).orElseThrow().gpus().stream()
                                    .skip(slot.index())
                                    .limit(1)
                                    .flatMap(gpu -> gpu.holders().stream())
                                    .anyMatch(holder -> holder.job().request().containsKey("Features"))
                            && !exam.settings()
                                    .get("Prolog")
                                    .concat(exam.settings().get("Prolog[0]"))
                                    .isEmpty();
                    String mode = setByJob ? "" : WantedSettings.unmet(orders, scan, slot, true);
                    String mps = WantedSettings.unmet(orders, scan, slot, false);
                    if (!mode.isEmpty()) {
                        evidence.add(
                                name,
                                List.of(slot.index()),
                                "wanted " + mode + ", but it is "
                                        + slot.mode().map(ComputeMode::label).orElse("unknown") + ".");
                    }
                    if (!mps.isEmpty()) {
                        evidence.add(
                                name,
                                List.of(slot.index()),
                                "wanted MPS at " + mps + ", but it is "
                                        + scan.daemonOf(slot)
                                                .map(MpsDaemon::describe)
                                                .orElse("off") + ".");
                    }
                    if (!(mode + mps).isEmpty()) {
                        gpus.computeIfAbsent(name, key -> new ArrayList<>()).add(slot.index());
                    }
                })));
        if (!gpus.isEmpty()) {
            exam.report(Diagnosis.of(
                            Rule.SETTINGS_DRIFT,
                            Finding.Severity.WARNING,
                            List.copyOf(gpus.keySet()),
                            "Compute modes or MPS are not as they were set. A reboot resets both.",
                            "Reapply the wanted settings. A boot unit, from GPU settings, keeps them.")
                    .costing(gpus)
                    .shownBy(evidence.sentences())
                    .mendedBy(Optional.of(Wish.SetGpus.reapplying(
                            gpus.keySet().stream()
                                    .flatMap(name -> byNode.getOrDefault(name, List.of()).stream())
                                    .toList(),
                            Wish.SetGpus.Busy.BLOCK))));
        }
    }

    private static void drains(Exam exam) {
        Instant now = exam.cluster.readAt();
        Map<Reason, List<Node>> byReason = new LinkedHashMap<>();
        for (Node node : exam.cluster.nodes()) {
            Reason reason = node.reason();
            if (node.state().isDrained() && !node.state().isBusy() && reason != null) {
                if (reason.time() == null) {
                    exam.cannotCheck(
                            Rule.FORGOTTEN_DRAIN, List.of(node.name()), "Slurm does not say when it was drained.");
                } else if (reason.time().plus(FORGOTTEN_AFTER).isBefore(now)) {
                    byReason.computeIfAbsent(reason, key -> new ArrayList<>()).add(node);
                }
            }
        }
        byReason.forEach((reason, nodes) -> exam.report(Diagnosis.of(
                        Rule.FORGOTTEN_DRAIN,
                        Finding.Severity.WARNING,
                        Exam.names(nodes),
                        Words.shortened(Hostlist.fold(Exam.names(nodes)), 120) + ": drained "
                                + Times.ago(requireNonNull(reason.time()), now) + " for " + Words.quoted(reason.text())
                                + ", and no job is left.",
                        "If the cause has been dealt with, undrain. If not, a fresh reason shows that someone is on it.")
                .costing(Exam.gpus(nodes, gpu -> true))
                .shownBy(List.of(
                        "Reason: " + reason.text() + (reason.user() == null ? "" : ", set by " + reason.user()) + "."))
                .mendedBy(Optional.of(new Wish.Undrain(Exam.names(nodes))))));
    }
}
