package gresdeck.connectors.config;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Resources;
import java.util.regex.Matcher;

/** How a script learns which slurm.conf a host's daemon has read. */
public final class DaemonConfig {
    public static final String FUNCTIONS = Resources.text(DaemonConfig.class, "find-config.sh");

    private DaemonConfig() {}

    /** A running setting that is a path, in which %n and %h stand for the node. */
    public static String pathOn(RunningConfig config, String key, String node) {
        return config.get(key).replaceAll("%[nh]", Matcher.quoteReplacement(node));
    }
}
