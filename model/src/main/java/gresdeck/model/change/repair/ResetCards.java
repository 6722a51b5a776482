package gresdeck.model.change.repair;

import gresdeck.model.access.Command;
import gresdeck.model.change.gpu.CardHolders;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resets cards in one command, as older cards that share NVLinks require. The verification that follows shows whether it helped. */
public record ResetCards(Repair repair) implements RepairStep {
    private static final String MARK =
            "shift 2; for bus; do echo \"" + KernelLog.RESET_MARK + "$bus at $(date +%s)\" >>/dev/kmsg; done";
    private static final String RESET =
            CardHolders.FUNCTIONS + "release \"$1\" \"$2\"; timeout -k 5 150 \"$1\" -r -i \"$2\" >&2 || exit; ";

    @Override
    public String action() {
        return (repair.byHand() ? "note in the kernel log the reset by hand of " : "reset ") + uuids();
    }

    private String uuids() {
        return repair.resets().stream().map(CardIdentity::uuid).collect(Collectors.joining(","));
    }

    @Override
    public Risk risk() {
        return Risk.irreversible(
                repair.byHand()
                        ? "The card's earlier Xids then count as dealt with, for every admin."
                        : "A reset clears the card's volatile error counts, and may remove its MIG instances. DCGM, NVSM and persistence mode are off meanwhile.");
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        String[] parameters = Stream.concat(
                        Stream.of(cluster.toolsOn(repair.node()).nvidiaSmi(), uuids()),
                        repair.resets().stream().map(CardIdentity::bus))
                .toArray(String[]::new);
        return List.of(cluster.onNode(
                repair.node(),
                Command.script(repair.byHand() ? MARK : RESET + MARK, parameters)
                        .asRoot()
                        .within(Duration.ofMinutes(5)),
                Map.of(124, "The reset did not end within 150 s.")));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return onlyIfEmpty(now);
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
