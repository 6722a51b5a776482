package gresdeck.model.gpu;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** What joins a node's cards to each other and to other nodes. */
public record Interconnect(FabricManager manager, List<Port> ports) {
    public static final Interconnect NONE = new Interconnect(FabricManager.NOT_NEEDED, List.of());

    public enum FabricManager {
        NOT_NEEDED,
        RUNNING,
        STOPPED
    }

    public Optional<Port> port(String name) {
        return ports.stream().filter(port -> port.name().equals(name)).findFirst();
    }

    /** Such as "8 × 400 Gb/s, 2 × DOWN". Empty without ports. */
    public String portSummary() {
        return ports.stream().collect(groupingBy(Port::describe, TreeMap::new, counting())).entrySet().stream()
                .map(kind -> kind.getValue() + " × " + kind.getKey())
                .collect(joining(", "));
    }
}
