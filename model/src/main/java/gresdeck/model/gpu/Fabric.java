package gresdeck.model.gpu;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Words;
import java.util.stream.Stream;

/** A card's place in an NVSwitch fabric, in nvidia-smi's words. A text is empty where the report lacks it.
 *
 * @param domain the cluster UUID and the clique, where the card shares an NVLink domain with other nodes
 */
public record Fabric(String state, String status, String health, String domain) {
    public Fabric {
        domain = requireNonNullElse(domain, "");
    }

    /** A UUID of zeros names no rack. */
    static String domainOf(String uuid, String clique) {
        return Vitals.isNoValue(uuid) || uuid.matches("[0-]*") ? "" : Words.printable(uuid + ", clique " + clique);
    }

    public static final Fabric UNREPORTED = new Fabric("", "", "", "");

    public boolean applies() {
        return !Vitals.isNoValue(state);
    }

    /** CUDA fails with error 802 on such a card. */
    public boolean isDown() {
        return applies()
                && (!state.equalsIgnoreCase("Completed")
                        || !(Vitals.isNoValue(status) || status.equalsIgnoreCase("Success"))
                        || health.equalsIgnoreCase("Unhealthy"));
    }

    public boolean isDegraded() {
        return applies() && !Vitals.isNoValue(health) && !health.equalsIgnoreCase("Healthy");
    }

    /** Such as "Completed, Success". */
    public String describe() {
        return Stream.of(state, status, health)
                .filter(text -> !Vitals.isNoValue(text))
                .map(Words::printable)
                .collect(joining(", "));
    }
}
