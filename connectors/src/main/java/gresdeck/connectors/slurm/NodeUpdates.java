package gresdeck.connectors.slurm;

import gresdeck.model.plan.Standing;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The arguments of the scontrol commands that carry out a step. */
public final class NodeUpdates {
    private NodeUpdates() {}

    /** None for a step that is not scontrol's. */
    public static List<List<String>> of(Step step) {
        if (step instanceof Step.SetFeatures change) {
            // Slurm refuses Available alone where that would leave an active feature out.
            return List.of(List.of(
                    "update",
                    "NodeName=" + Hostlist.fold(change.nodes()),
                    "AvailableFeatures=" + String.join(",", change.after().available()),
                    "ActiveFeatures=" + String.join(",", change.after().active())));
        }
        return step instanceof Step.SetStanding move
                ? standing(move)
                : step instanceof Step.Reconfigure ? List.of(List.of("reconfigure")) : List.of();
    }

    private static List<List<String>> standing(Step.SetStanding step) {
        Standing before = step.before();
        Standing after = step.after();
        // scontrol takes one double quote off each end of a reason.
        String text = after.reason();
        String reason = "Reason=" + (text.startsWith("\"") || text.endsWith("\"") ? '"' + text + '"' : text);
        List<List<String>> changes = new ArrayList<>();
        if (before.down() && !after.down()) {
            changes.add(List.of("State=RESUME"));
        } else {
            if (after.down() && !before.down()) {
                changes.add(List.of("State=DOWN", reason));
            }
            if (after.hold() == Standing.Hold.NONE && before.hold() != Standing.Hold.NONE) {
                changes.add(List.of("State=UNDRAIN"));
            }
        }
        if (after.hold() != Standing.Hold.NONE) {
            changes.add(List.of("State=" + after.hold(), reason));
        } else if (after.down() && before.down() && !text.equals(before.reason())) {
            changes.add(List.of(reason));
        }
        String nodes = "NodeName=" + Hostlist.fold(step.nodes());
        return changes.stream()
                .map(change -> Stream.concat(Stream.of("update", nodes), change.stream())
                        .toList())
                .toList();
    }
}
