package gresdeck.model.kernel;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The GPU faults in a kernel log, oldest first.
 *
 * @param gap why the log could not be read or understood in full; empty if it could
 */
public record KernelLog(List<KernelEvent> events, List<Burst> bursts, String gap) {
    public static final KernelLog QUIET = new KernelLog(List.of(), List.of(), "");

    /** Gresdeck writes this to the log after a reset, with the card's address, so that every admin sees what came before it. */
    public static final String RESET_MARK = "gresdeck: reset PCI:";

    public static KernelLog parse(Stream<String> lines, LogTimes times) {
        KernelLogParser parser = new KernelLogParser(times);
        lines.forEachOrdered(parser::read);
        return parser.result();
    }

    public KernelLog withGap(String why) {
        return new KernelLog(events, bursts, why);
    }

    /** One log for each host that the lines name. */
    public Map<String, KernelLog> byHost() {
        Map<String, List<Burst>> burstsByHost = bursts.stream()
                .collect(Collectors.groupingBy(burst -> burst.first().host()));
        Map<String, KernelLog> logs = new LinkedHashMap<>();
        events.stream()
                .collect(Collectors.groupingBy(KernelEvent::host, LinkedHashMap::new, Collectors.toList()))
                .forEach((host, own) ->
                        logs.put(host, new KernelLog(own, burstsByHost.getOrDefault(host, List.of()), gap)));
        return logs;
    }
}
