package gresdeck.model.change.repair;

import gresdeck.model.access.Command;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.text.ExplainedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Saves what a reset or a reboot would erase. A node that hangs must still be rebooted, so a failure is only a remark. */
public record SaveEvidence(Repair repair) implements RepairStep.Passive {
    private static final String SCRIPT =
            "mkdir -p /var/log/gresdeck && umask 077 && { dmesg; timeout -k 2 30 \"$1\" -q; :; }"
                    + " >\"/var/log/gresdeck/$2-$(date -u +%Y%m%dT%H%M%SZ).log\" 2>&1 && sync /var/log/gresdeck/*";

    @Override
    public String action() {
        return "save the kernel log and 'nvidia-smi -q' in /var/log/gresdeck";
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        Operation save = cluster.onNode(
                repair.node(),
                Command.script(SCRIPT, cluster.toolsOn(repair.node()).nvidiaSmi(), repair.node())
                        .asRoot(),
                Map.of());
        return List.of(new Operation(save.commands(), () -> {
            try {
                return save.run();
            } catch (ExplainedException e) {
                return Optional.of(repair.node() + ": no evidence was saved on the node. " + e.getMessage());
            }
        }));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }
}
