package gresdeck.model.fact;

import gresdeck.model.cluster.RunningConfig;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The GrpTRES of an account, a user or a QOS.
 *
 * @param user empty for an account's own limit
 */
public record GroupLimit(boolean ofQos, String name, String user, String tres) {
    public static final Query<List<GroupLimit>> OF_ASSOCIATIONS = new Query<>(
            "association-limits.txt",
            config -> sacctmgr(config, "assoc", "cluster=" + config.get("ClusterName"), "format=account,user,grptres"),
            text -> gpuRows(text, 3)
                    .map(cells -> new GroupLimit(false, cells[0], cells[1], cells[2]))
                    .toList(),
            Duration.ofMinutes(5));

    public static final Query<List<GroupLimit>> OF_QOS = new Query<>(
            "qos-limits.txt",
            config -> sacctmgr(config, "qos", "format=name,grptres"),
            text -> gpuRows(text, 2)
                    .map(cells -> new GroupLimit(true, cells[0], "", cells[1]))
                    .toList(),
            Duration.ofMinutes(5));

    private static Answer<List<String>> sacctmgr(RunningConfig config, String... what) {
        return config.enforcesLimits()
                ? Answer.of(Stream.concat(Stream.of("sacctmgr", "-nP", "show"), Stream.of(what))
                        .toList())
                : Answer.unknown("This cluster enforces no limits.");
    }

    private static Stream<String[]> gpuRows(String text, int width) {
        return text.lines()
                .filter(line -> line.contains("gres/gpu"))
                .map(line -> line.strip().split("\\|"))
                .filter(cells -> cells.length == width);
    }
}
