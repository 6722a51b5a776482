package gresdeck.model.change.gpu;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.GpuSetting;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives one card a value of any {@link GpuSetting}. With equal values it only saves the value as wanted.
 *
 * @param cardDefault the value that the card names as its default; null if the setting has none
 */
public record SetGpuValue(
        String setting,
        String node,
        int gpu,
        String uuid,
        String before,
        String after,
        @Nullable String cardDefault) implements GpuStep {
    public SetGpuValue(String setting, String node, int gpu, String uuid, String before, String after) {
        this(setting, node, gpu, uuid, before, after, null);
    }

    @Override
    public GpuOrder order() {
        return orderFor(after);
    }

    @Override
    public GpuOrder orderBefore() {
        return orderFor(before);
    }

    private GpuOrder orderFor(String value) {
        return new GpuOrder(
                node,
                List.of(gpu),
                List.of(uuid),
                new GpuGoal.Value(setting, value.equals(cardDefault) ? GpuSetting.CARD_DEFAULT : value));
    }

    private GpuSetting definition() {
        return GpuSettings.withId(setting);
    }

    @Override
    public String action() {
        return (setting.equals(ComputeMode.SETTING_ID)
                        ? ""
                        : Words.lower(definition().label()) + " ")
                + (before.equals(after)
                        ? definition().describe(after) + " already, and saved as the setting"
                        : definition().describe(before) + " → " + definition().describe(after));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Command> commands(GpuTools tools) {
        return before.equals(after) ? List.of() : List.of(command(tools, uuid, new GpuGoal.Value(setting, after)));
    }

    static Command command(GpuTools tools, String uuid, GpuGoal.Value goal) {
        return Command.of(Stream.concat(
                        Stream.of(tools.nvidiaSmi(), "-i", uuid), goal.definition().arguments(goal.value()).stream())
                .toList());
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromHosts(hosts -> {
            Optional<String> now = definition()
                    .parse(hosts.output(
                            node,
                            tools -> Command.of(
                                    "timeout",
                                    "-k",
                                    "2",
                                    "20",
                                    tools.nvidiaSmi(),
                                    "-i",
                                    uuid,
                                    "--query-gpu=" + definition().queryField(),
                                    "--format=csv,noheader")));
            return Verdict.of(
                    now.equals(Optional.of(after))
                            ? ""
                            : "It reads back as "
                                    + now.map(definition()::describe).orElse("unknown") + ".",
                    now.equals(Optional.of(before)));
        });
    }

    @Override
    public boolean isBeforeOrAfter(NodeScan scan, ResolvedGpu found) {
        return found.setting(setting)
                .map(value -> value.equals(before) || value.equals(after))
                .orElse(true);
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return definition().disturbsJobs() ? GpuStep.super.recheck(now) : Recheck.of(this);
    }
}
