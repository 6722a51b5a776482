package gresdeck.model.doctor;

import static java.util.stream.Collectors.joining;

import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether jobs and salloc shells are kept to their own GPUs. */
final class Confinement {
    private static final String INTERACTIVE = "use_interactive_step";

    private Confinement() {}

    static void check(Exam exam) {
        if (!exam.gpuNodes.isEmpty() && exam.hasSettingsFor(Rule.DEVICES_NOT_CONSTRAINED)) {
            devices(exam);
        }
        if (!exam.gpuNodes.isEmpty() && exam.hasSettingsFor(Rule.SALLOC_UNCONFINED)) {
            salloc(exam);
        }
    }

    static String cgroupSettings(Exam exam) {
        String plugins = Stream.concat(
                        Words.items(exam.settings().get("TaskPlugin")).stream()
                                .filter(plugin -> !plugin.matches(".*(none|cgroup)")),
                        Stream.of("task/cgroup"))
                .collect(joining(","));
        return "# slurm.conf\nProctrackType=proctrack/cgroup\nTaskPlugin=" + plugins + "\nPrologFlags="
                + Stream.concat(Words.items(exam.settings().get("PrologFlags")).stream(), Stream.of("Contain"))
                        .distinct()
                        .collect(joining(","))
                + "\n# cgroup.conf\nConstrainDevices=yes";
    }

    private static void devices(Exam exam) {
        Optional<Boolean> constrained = exam.constrainsDevices();
        String plugin = exam.settings().get("TaskPlugin");
        if (constrained.isEmpty()) {
            exam.cannotCheck(Rule.DEVICES_NOT_CONSTRAINED, List.of(), "There is no cgroup.conf at hand.");
        } else if (!constrained.get()) {
            exam.report(Diagnosis.of(
                            Rule.DEVICES_NOT_CONSTRAINED,
                            Finding.Severity.WARNING,
                            Exam.names(exam.gpuNodes),
                            "Only CUDA_VISIBLE_DEVICES keeps a job to its own GPUs. A program that ignores it, or a job that asked for no GPU, can take every card of its node.",
                            "Use task/cgroup with ConstrainDevices=yes. Slurm takes new plugins only at a restart, so drain the nodes and restart slurmctld and every slurmd.")
                    .about("ConstrainDevices")
                    .shownBy(List.of(
                            plugin.contains("cgroup")
                                    ? "cgroup.conf does not say ConstrainDevices=yes."
                                    : "TaskPlugin is " + (plugin.isEmpty() ? "not set" : plugin)
                                            + ", so ConstrainDevices has no effect."))
                    .byHand(cgroupSettings(exam)));
        }
    }

    private static void salloc(Exam exam) {
        boolean set = exam.settings().lists("LaunchParameters", INTERACTIVE);
        boolean tooOld = !exam.version.setsUpInteractiveSteps();
        if (set && !tooOld) {
            return;
        }
        ConfigEdit.SetSettings edit = new ConfigEdit.SetSettings(
                "",
                Map.of(
                        "LaunchParameters",
                        Stream.concat(
                                        Words.items(exam.settings().get("LaunchParameters")).stream(),
                                        Stream.of(INTERACTIVE))
                                .distinct()
                                .collect(joining(","))));
        exam.report(Diagnosis.of(
                        Rule.SALLOC_UNCONFINED,
                        Finding.Severity.WARNING,
                        List.of(),
                        "A bare salloc opens a shell that gets no CUDA_VISIBLE_DEVICES. What is started there without srun is not kept to the job's GPUs.",
                        (tooOld ? "Upgrade to Slurm 20.11.8 or later" + (set ? "." : ", and set ") : "Set ")
                                + (set
                                        ? ""
                                        : edit.line() + ", so that the shell opens on the node as a step of the job."))
                .about("LaunchParameters")
                .shownBy(Stream.of(
                                set ? "" : "LaunchParameters lacks " + INTERACTIVE + ".",
                                tooOld
                                        ? "Slurm is " + exam.settings().get("SLURM_VERSION")
                                                + ". Before 20.11.8, even an interactive step gets no GPU variables."
                                        : "")
                        .filter(line -> !line.isEmpty())
                        .toList())
                .mendedBy(tooOld ? List.of() : List.of(edit))
                .byHand("# slurm.conf\n" + edit.line()));
    }
}
