package gresdeck.model.cluster;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A partition, with its settings under the names that scontrol prints. */
public record Partition(String name, Map<String, String> settings) {
    public String setting(String key) {
        return settings.getOrDefault(key, "");
    }

    public boolean isDefault() {
        return setting("Default").equals("YES");
    }

    /** "down", "drained" or "inactive". Empty while a new job could start in it, or where its state is not known. */
    public Optional<String> closure() {
        return switch (setting("State")) {
            case "DOWN" -> Optional.of("down");
            case "DRAIN" -> Optional.of("drained");
            case "INACTIVE" -> Optional.of("inactive");
            default -> Optional.empty();
        };
    }

    /** Whether every job gets whole nodes. */
    public boolean isExclusive() {
        return setting("OverSubscribe").equals("EXCLUSIVE")
                || setting("Exclusive").equals("NODE");
    }

    /** With these settings from slurm.conf applied, converted to the form that scontrol prints. */
    public Partition with(Map<String, String> written) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(settings);
        written.forEach((key, value) -> {
            if (key.matches("(?i)Def(Mem|Cpu)PerGPU")) {
                all.merge("JobDefaults", key + "=" + value, (old, added) -> added + "," + old);
            } else {
                all.put(
                        key.equalsIgnoreCase("Shared") ? "OverSubscribe" : key,
                        key.matches("(?i)Default|Exclusive|LLN|OverSubscribe|Shared|State")
                                ? value.toUpperCase(Locale.ROOT)
                                : value);
            }
        });
        return new Partition(name, Collections.unmodifiableMap(all));
    }

    public boolean isOn(String key) {
        return setting(key).equalsIgnoreCase("YES");
    }
}
