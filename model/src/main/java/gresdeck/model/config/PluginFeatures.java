package gresdeck.model.config;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.function.Predicate;

/** The features that a node_features plugin adds when a node registers. They are in no node line, and no reconfigure drops them. */
public final class PluginFeatures {
    private PluginFeatures() {}

    public static boolean inUse(RunningConfig config) {
        return !config.get("NodeFeaturesPlugins").isEmpty();
    }

    /** Where helpers.conf does not list them, any feature may be one. */
    public static Predicate<String> of(RunningConfig config, ConfigSet files) {
        if (!inUse(config)) {
            return feature -> false;
        }
        List<ConfigLine> lines =
                files.part(ConfigSet.HELPERS).map(ConfigLine::parse).orElse(List.of());
        if (lines.isEmpty() || lines.stream().anyMatch(line -> line.included().isPresent())) {
            return feature -> true;
        }
        return lines.stream()
                .flatMap(line -> Words.items(line.get("Feature")).stream())
                .collect(toSet())::contains;
    }
}
