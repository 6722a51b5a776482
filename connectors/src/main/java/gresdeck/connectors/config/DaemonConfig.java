package gresdeck.connectors.config;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Resources;
import java.util.regex.Matcher;

/** Shell functions that find the slurm.conf of a running daemon. */
public final class DaemonConfig {
    public static final String FUNCTIONS = Resources.text(DaemonConfig.class, "find-config.sh");

    private DaemonConfig() {}

    /** A path from the running config, with %n and %h replaced by the node name. */
    public static String pathOn(RunningConfig config, String key, String node) {
        return config.get(key).replaceAll("%[nh]", Matcher.quoteReplacement(node));
    }
}
