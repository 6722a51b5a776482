package gresdeck.model.place;

import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rewrites options that only spell others differently, so that the allocator knows one form of each. */
final class OptionAliases {
    private static final Pattern TRES_PER_TASK = Pattern.compile("(?:cpu[=:](\\d+))|(?:gres[/:])?gpu[:=](.+)");
    private static final List<String> EXTRA_NODE_INFO =
            List.of("sockets-per-node", "cores-per-socket", "threads-per-core");

    private OptionAliases() {}

    static Map<String, String> resolved(Map<String, String> written) {
        Map<String, String> options = new LinkedHashMap<>(written);
        // sbatch takes an empty list as no list.
        Stream.of(
                        "constraint",
                        "nodelist",
                        "exclude",
                        "partition",
                        "account",
                        "qos",
                        "reservation",
                        "licenses",
                        "dependency",
                        "prefer",
                        "gpus",
                        "gpus-per-node",
                        "gpus-per-task",
                        "gpus-per-socket")
                .forEach(name -> options.remove(name, ""));
        if (options.remove("hint", "nomultithread")) {
            options.putIfAbsent("threads-per-core", "1");
        }
        extraNodeInfo(options);
        tresPerTask(options);
        tasksPerGpu(options);
        return options;
    }

    /** It stays, and so counts as not modelled, where the other options do not fix the tasks or the GPUs. */
    private static void tasksPerGpu(Map<String, String> options) {
        long each = JobNeeds.number(options.getOrDefault("ntasks-per-gpu", ""));
        ToLongFunction<String> count =
                name -> JobNeeds.number(options.getOrDefault(name, "").replaceFirst("^[^,]*:", ""));
        long perNode = options.getOrDefault("gres", "").startsWith("gpu:")
                ? count.applyAsLong("gres")
                : count.applyAsLong("gpus-per-node");
        long total = count.applyAsLong("gpus");
        long tasks = count.applyAsLong("ntasks");
        if (each == 0
                || each > 1000
                || Stream.of("gpus-per-task", "gpus-per-socket", "ntasks-per-node")
                        .anyMatch(options::containsKey)) {
            return;
        }
        if (tasks == 0 && total > 0 && perNode == 0) {
            options.put("ntasks", Long.toString(each * total));
        } else if (tasks == 0 && total == 0 && perNode > 0) {
            options.put("ntasks-per-node", Long.toString(each * perNode));
        } else if (tasks > 0 && tasks % each == 0 && total + perNode == 0) {
            options.put("gpus", Long.toString(tasks / each));
        } else if (tasks == 0 || tasks != each * total) {
            return;
        }
        options.remove("ntasks-per-gpu");
    }

    private static void extraNodeInfo(Map<String, String> options) {
        String[] parts = options.getOrDefault("extra-node-info", "").split(":", 3);
        for (int i = 0; i < parts.length; i++) {
            if (!parts[i].matches("\\*?")) {
                options.putIfAbsent(EXTRA_NODE_INFO.get(i), parts[i]);
            }
        }
        options.remove("extra-node-info");
    }

    private static void tresPerTask(Map<String, String> options) {
        List<Matcher> items = Words.items(options.getOrDefault("tres-per-task", "")).stream()
                .map(TRES_PER_TASK::matcher)
                .toList();
        if (items.stream().allMatch(Matcher::matches)) {
            options.remove("tres-per-task");
            for (Matcher item : items) {
                if (item.group(1) != null) {
                    options.put("cpus-per-task", item.group(1));
                } else {
                    options.merge(
                            "gpus-per-task", item.group(2).replace('=', ':'), (first, next) -> first + "," + next);
                }
            }
        }
    }
}
