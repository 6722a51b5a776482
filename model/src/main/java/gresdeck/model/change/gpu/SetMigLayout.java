package gresdeck.model.change.gpu;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gives one card a MIG layout. Where the node has systemd, a unit restores it at each boot before slurmd starts.
 *
 * @param before the card's layout in words
 */
public record SetMigLayout(String node, int gpu, String uuid, String before, MigLayout after) implements Step {
    private static final String SCRIPT = CardHolders.FUNCTIONS + Resources.text(SetMigLayout.class, "set-mig.sh");

    @Override
    public String summary() {
        return node + " IDX " + gpu + ": " + action();
    }

    private String action() {
        return before + " → " + after.describe();
    }

    @Override
    public Optional<OnNode> onNode() {
        return Optional.of(new OnNode(node, List.of(gpu), action()));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public Optional<GpuOrder> wanted() {
        return Optional.of(new GpuOrder(node, List.of(gpu), List.of(uuid), new GpuGoal.Mig(after)));
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        String unit = after.isOff()
                ? ""
                : BootUnit.text(node, wanted().stream().toList()).replaceAll("(?m)^# Put it.*\n", "");
        return List.of(cluster.onNode(
                node,
                Command.script(
                                SCRIPT,
                                cluster.toolsOn(node).nvidiaSmi(),
                                uuid,
                                after.mode(),
                                after.arguments(true),
                                after.arguments(false),
                                unit)
                        .asRoot()
                        .within(Duration.ofMinutes(5)),
                Map.of(
                        70,
                        "The MIG instances could not be destroyed." + CardHolders.ADVICE,
                        71,
                        "The new MIG mode is only pending, and a reset did not help." + CardHolders.ADVICE
                                + " Stop it, or reboot the node.")));
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromScan(
                node,
                scan -> scan.card(uuid)
                        .map(card -> Verdict.of(
                                after.isOn(card) ? "" : "It reads back as " + MigLayout.describe(card) + ".", false))
                        .orElse(Verdict.of(("The card does not answer. " + scan.problem()).strip(), false)));
    }

    /** The jobs that the plan knew of have been reviewed. */
    @Override
    public Recheck recheck(LastCheck now) {
        Set<Long> known = now.earlier().stream()
                .flatMap(earlier -> earlier.jobsOn(node).stream())
                .map(Job::id)
                .collect(toSet());
        List<Job> started = Occupancy.ofGpus(now.cluster(), List.of(node)).jobs().stream()
                .filter(job -> !known.contains(job.id()))
                .toList();
        boolean returned = now.earlier()
                        .flatMap(earlier -> earlier.node(node))
                        .filter(Node::isOutOfService)
                        .isPresent()
                && now.cluster().node(node).filter(Node::isOutOfService).isEmpty();
        return Recheck.unless(
                returned
                        ? Optional.of("Someone else has returned the node to service meanwhile.")
                        : started.stream()
                                .findFirst()
                                .map(job -> "The node is in use now by " + job.mention() + ", so it is left alone."),
                this);
    }
}
