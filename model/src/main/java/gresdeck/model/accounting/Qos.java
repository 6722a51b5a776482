package gresdeck.model.accounting;

import gresdeck.model.cluster.GresText;
import gresdeck.model.fact.Table;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;

/** A quality of service. {@code preempts} names the QOS whose jobs it may preempt. */
public record Qos(
        String name,
        long priority,
        List<String> preempts,
        String preemptMode,
        List<String> flags,
        double usageFactor,
        boolean hasLimitFactor,
        List<Limit> limits)
        implements LimitOwner {
    static List<Qos> parse(String text) {
        return Table.rows(text, "sacctmgr show qos", "Name").stream()
                .map(Qos::of)
                .toList();
    }

    private static Qos of(Map<String, String> row) {
        String factor = row.getOrDefault("UsageFactor", "");
        return new Qos(
                row.getOrDefault("Name", ""),
                GresText.count(row.getOrDefault("Priority", "")).orElse(0),
                Words.items(row.getOrDefault("Preempt", "")),
                row.getOrDefault("PreemptMode", "cluster"),
                Words.items(row.getOrDefault("Flags", "")),
                factor.matches("\\d+(\\.\\d+)?") ? Double.parseDouble(factor) : 1,
                row.containsKey("LimitFactor"),
                Limit.inRow(row));
    }

    Qos withLimits(List<Limit> newLimits) {
        return new Qos(name, priority, preempts, preemptMode, flags, usageFactor, hasLimitFactor, newLimits);
    }

    public boolean has(String flag) {
        return flags.contains(flag);
    }

    @Override
    public String label() {
        return "QOS " + Words.printable(name);
    }
}
