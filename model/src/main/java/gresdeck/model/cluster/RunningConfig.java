package gresdeck.model.cluster;

import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What {@code scontrol show config} says. Keys ignore case, and an unset value is empty. */
public final class RunningConfig {
    public static final RunningConfig UNKNOWN = new RunningConfig(Map.of());

    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public RunningConfig(Map<String, String> printed) {
        printed.forEach((key, value) -> values.put(key, value.equals("(null)") ? "" : value));
    }

    public boolean isKnown() {
        return !values.isEmpty();
    }

    public String get(String key) {
        return values.getOrDefault(key, "");
    }

    /** Whether a comma-separated setting has this word. */
    public boolean lists(String key, String word) {
        return Stream.of(get(key).split(",")).anyMatch(item -> item.strip().equalsIgnoreCase(word));
    }

    /** The number of an entry of SchedulerParameters, such as bf_window=2880. */
    public OptionalLong schedulerParameter(String name) {
        return Words.items(get("SchedulerParameters")).stream()
                .filter(item -> item.matches(name + "=\\d{1,12}"))
                .mapToLong(item -> Long.parseLong(item.substring(name.length() + 1)))
                .findFirst();
    }

    /** With only qos, a job needs a valid QOS, and that QOS's limits are not enforced. */
    public boolean enforcesLimits() {
        return get("AccountingStorageEnforce").matches("(?i).*(limits|safe|all).*");
    }

    /** Whether a job starts only if its limits let it run to its end. Slurm then ends none at a limit. */
    public boolean enforcesSafely() {
        return get("AccountingStorageEnforce").matches(".*(safe|all).*");
    }

    public Optional<SlurmVersion> version() {
        return SlurmVersion.parse(get("SLURM_VERSION"));
    }

    public SlurmVersion versionOrNewest() {
        return version().orElse(SlurmVersion.NEWEST);
    }

    public Map<String, String> values() {
        return Collections.unmodifiableMap(values);
    }

    public boolean hasSlurmdbd() {
        return get("AccountingStorageType").contains("slurmdbd");
    }

    /** The settings that name a plugin which can change or refuse a job as it is submitted. */
    public List<String> submitPlugins() {
        return Stream.of("JobSubmitPlugins", "CliFilterPlugins")
                .filter(key -> !get(key).isEmpty())
                .toList();
    }
}
