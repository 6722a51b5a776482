package gresdeck.model.change.config;

import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import java.util.List;
import java.util.Map;

/** Who may preempt whom under one set of files. With preempt/qos, any job is taken to be able to. */
final class PreemptionRules {
    private final ConfigSet files;
    private final Map<String, List<ConfigLine>> partitions;
    private final Map<String, List<String>> partitionsByNode;

    PreemptionRules(ConfigSet files) {
        this.files = files;
        partitions = Partitions.definitions(files);
        partitionsByNode = Partitions.byNode(files);
    }

    /** Whether a job that waits in the partition may end the running one. A suspension does not end it. */
    boolean lets(String partition, Job running) {
        String type = files.setting("PreemptType");
        String mode = setting(running.partition(), "PreemptMode", files.setting("PreemptMode"));
        boolean outranks = type.endsWith("qos")
                || (type.endsWith("partition_prio") && tier(partition) > tier(running.partition()));
        return outranks
                && mode.matches("(?i).*(cancel|requeue).*")
                && running.nodes().stream()
                        .anyMatch(node ->
                                partitionsByNode.getOrDefault(node, List.of()).contains(partition));
    }

    private long tier(String partition) {
        return GresText.count(setting(partition, "PriorityTier", setting(partition, "Priority", "1")))
                .orElse(1);
    }

    private String setting(String partition, String key, String unset) {
        return Partitions.written(partitions.getOrDefault(partition, List.of()), key, unset);
    }
}
