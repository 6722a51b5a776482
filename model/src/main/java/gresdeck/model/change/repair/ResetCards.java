package gresdeck.model.change.repair;

import gresdeck.model.access.Command;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.plan.Clearance;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resets cards in one command, as older cards that share NVLinks require. The verification that follows shows whether it helped. */
public record ResetCards(Repair repair) implements RepairStep {
    private static final String SCRIPT =
            "timeout -k 5 150 \"$1\" -r -i \"$2\" >&2 || exit; shift 2; for bus; do echo \"" + KernelLog.RESET_MARK
                    + "$bus at $(date +%s)\" >>/dev/kmsg; done";

    @Override
    public String action() {
        return "reset " + uuids();
    }

    private String uuids() {
        return repair.resets().stream().map(CardIdentity::uuid).collect(Collectors.joining(","));
    }

    @Override
    public Risk risk() {
        return Risk.irreversible("A reset clears the card's volatile error counts, and may remove its MIG instances.");
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        String[] parameters = Stream.concat(
                        Stream.of(cluster.toolsOn(repair.node()).nvidiaSmi(), uuids()),
                        repair.resets().stream().map(CardIdentity::bus))
                .toArray(String[]::new);
        return List.of(cluster.onNode(
                repair.node(),
                Command.script(SCRIPT, parameters).asRoot().within(Duration.ofMinutes(3)),
                Map.of(124, "The reset did not end within 150 s.")));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    @Override
    public Clearance recheck(LastCheck now) {
        return Clearance.unless(repair.whyNotNow(now.cluster()), this);
    }

    @Override
    public Repair afterFailure() {
        return repair.asReboot();
    }

    @Override
    public List<String> takesOut() {
        return List.of(repair.node());
    }
}
