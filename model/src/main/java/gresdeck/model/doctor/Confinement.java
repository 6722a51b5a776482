package gresdeck.model.doctor;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that jobs and salloc shells can use only their own GPUs. */
final class Confinement {
    private static final String INTERACTIVE = "use_interactive_step";

    private Confinement() {}

    static void check(RuleContext context) {
        if (!context.gpuNodes.isEmpty() && context.hasSettingsFor(Rule.DEVICES_NOT_CONSTRAINED)) {
            checkDevices(context);
        }
        if (!context.gpuNodes.isEmpty() && context.hasSettingsFor(Rule.SALLOC_UNCONFINED)) {
            checkSalloc(context);
        }
    }

    static String cgroupSettings(RuleContext context) {
        String others = Words.items(context.settings().get("TaskPlugin")).stream()
                .filter(plugin -> !plugin.matches(".*(none|cgroup)"))
                .collect(joining(","));
        return "# slurm.conf\nProctrackType=proctrack/cgroup\nTaskPlugin=" + Words.withItem(others, "task/cgroup")
                + "\nPrologFlags=" + Words.withItem(context.settings().get("PrologFlags"), "Contain")
                + "\n# cgroup.conf\nConstrainDevices=yes";
    }

    private static void checkDevices(RuleContext context) {
        Optional<Boolean> constrained = context.constrainsDevices();
        String plugin = context.settings().get("TaskPlugin");
        if (constrained.isEmpty()) {
            context.cannotCheck(Rule.DEVICES_NOT_CONSTRAINED, List.of(), "There is no cgroup.conf at hand.");
        } else if (!constrained.get()) {
            String message = "Only CUDA_VISIBLE_DEVICES keeps a job to its own GPUs. A program that ignores it, or a"
                    + " job that asked for no GPU, can take every card of its node.";
            String advice = "Use task/cgroup with ConstrainDevices=yes. Slurm takes new plugins only at a restart,"
                    + " so drain the nodes and restart slurmctld and every slurmd.";
            context.report(Rule.DEVICES_NOT_CONSTRAINED
                    .warning(Node.names(context.gpuNodes), message, advice)
                    .about("ConstrainDevices")
                    .withEvidence(List.of(
                            plugin.contains("cgroup")
                                    ? "cgroup.conf does not say ConstrainDevices=yes."
                                    : "TaskPlugin is " + (plugin.isEmpty() ? "not set" : plugin)
                                            + ", so ConstrainDevices has no effect."))
                    .withSnippet(cgroupSettings(context)));
        }
    }

    private static void checkSalloc(RuleContext context) {
        boolean set = context.settings().lists("LaunchParameters", INTERACTIVE);
        boolean tooOld = !context.version.setsUpInteractiveSteps();
        if (set && !tooOld) {
            return;
        }
        String parameters = Words.withItem(context.settings().get("LaunchParameters"), INTERACTIVE);
        ConfigEdit.SetSettings edit = new ConfigEdit.SetSettings("", Map.of("LaunchParameters", parameters));
        String oldVersion = "Slurm is " + context.settings().get("SLURM_VERSION")
                + ". Before 20.11.8, even an interactive step gets no GPU variables.";
        String message = "A bare salloc opens a shell that gets no CUDA_VISIBLE_DEVICES. What is started there"
                + " without srun is not kept to the job's GPUs.";
        String advice = (tooOld ? "Upgrade to Slurm 20.11.8 or later" + (set ? "." : ", and set ") : "Set ")
                + (set ? "" : edit.line() + ", so that the shell opens on the node as a step of the job.");
        context.report(Rule.SALLOC_UNCONFINED
                .warning(List.of(), message, advice)
                .about("LaunchParameters")
                .withEvidence(Words.nonEmpty(
                        set ? "" : "LaunchParameters lacks " + INTERACTIVE + ".", tooOld ? oldVersion : ""))
                .fixedBy(tooOld ? List.of() : List.of(edit))
                .withSnippet("# slurm.conf\n" + edit.line()));
    }
}
