package gresdeck.connectors.store;

import java.util.Iterator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns the first line of a format 2 journal file into format 3, in memory. Format 2 kept the state of a procedure in
 * steps that ran nothing. They came last, so the other steps keep their numbers.
 */
final class JournalFormat2 {
    private JournalFormat2() {}

    static void upgrade(JsonNode head) {
        if (head.path("format").intValue() != 2
                || !(head.path("entry") instanceof ObjectNode entry)
                || !(entry.path("lines") instanceof ArrayNode lines)
                || !entry.path("kind").isString()
                || !entry.path("kind").asString().matches("repair|campaign|mig")) {
            return;
        }
        String kind = entry.path("kind").asString();
        ObjectNode procedure = entry.putObject("part").putObject("procedure");
        ArrayNode waiting = procedure.arrayNode();
        ArrayNode stopped = procedure.arrayNode();
        for (Iterator<JsonNode> next = lines.iterator(); next.hasNext(); ) {
            if (next.next().path("step") instanceof ObjectNode step
                    && step.path("@type").isString()) {
                switch (step.path("@type").asString()) {
                    case "await-node" -> waiting.add(step.path("repair"));
                    case "stopped-repair" -> stopped.add(step.without("@type"));
                    case "campaign-progress", "mig-progress" -> procedure.setAll(step);
                    default -> {
                        continue;
                    }
                }
                next.remove();
            }
        }
        procedure.put("@type", kind + "-procedure");
        if (kind.equals("repair")) {
            procedure.set("waiting", waiting);
            procedure.set("stopped", stopped);
        }
    }
}
