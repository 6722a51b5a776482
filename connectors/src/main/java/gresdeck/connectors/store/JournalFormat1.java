package gresdeck.connectors.store;

import gresdeck.model.catalog.Catalog;
import gresdeck.model.change.nodestate.NodeStateChange;
import gresdeck.model.gpu.ComputeMode;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns the first line of a format 1 journal file into format 2, in memory. Such an entry has no request. */
final class JournalFormat1 {
    private static final Map<String, String> STEP_NAMES =
            Map.of("set-standing", "set-service-state", "set-compute-mode", "set-gpu-value");
    private static final Map<String, String> FIELD_NAMES =
            Map.of("hold", "flag", "patient", "waits", "lenient", "merges", "fenced", "drained", "wanted", "order");

    private JournalFormat1() {}

    static void upgrade(JsonNode head) {
        if (head.path("format").intValue() != 1 || !(head.path("entry") instanceof ObjectNode entry)) {
            return;
        }
        Set<String> stepNames = new HashSet<>();
        for (JsonNode line : entry.path("lines")) {
            if (line.path("step") instanceof ObjectNode step) {
                String old = step.path("kind").toString().replace("\"", "");
                String name = STEP_NAMES.getOrDefault(old, old);
                step.put("@type", name).remove("kind");
                if (old.equals("set-compute-mode")) {
                    step.put("setting", ComputeMode.SETTING_ID);
                }
                Stream.of(step, step.path("before"), step.path("after")).forEach(JournalFormat1::renameFields);
                stepNames.add(name);
            }
        }
        // An entry that only closed another has no steps, so any kind will do.
        entry.put(
                "kind",
                Catalog.CHANGE_KINDS.stream()
                        .filter(kind -> !Collections.disjoint(kind.storedTypes().keySet(), stepNames))
                        .findFirst()
                        .orElse(new NodeStateChange())
                        .id());
    }

    private static void renameFields(JsonNode json) {
        if (json instanceof ObjectNode object) {
            FIELD_NAMES.forEach((old, name) -> {
                if (object.has(old)) {
                    object.set(name, object.remove(old));
                }
            });
        }
    }
}
