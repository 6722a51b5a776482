package gresdeck.model.place;

import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
                        "prefer")
                .forEach(name -> options.remove(name, ""));
        if (options.remove("hint", "nomultithread")) {
            options.putIfAbsent("threads-per-core", "1");
        }
        extraNodeInfo(options);
        tresPerTask(options);

        return options;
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
