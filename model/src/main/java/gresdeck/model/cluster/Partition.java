package gresdeck.model.cluster;

import java.util.Map;

/** A partition, with its settings under the names that scontrol prints. */
public record Partition(String name, Map<String, String> settings) {
    public String setting(String key) {
        return settings.getOrDefault(key, "");
    }

    public boolean isDefault() {
        return setting("Default").equals("YES");
    }
}
