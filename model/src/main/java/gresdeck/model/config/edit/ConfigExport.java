package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.github.difflib.UnifiedDiffUtils;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The configuration as text for other tools. */
public final class ConfigExport {
    private static final int CONTEXT = 3;

    private ConfigExport() {}

    /** A patch for {@code git apply}, run in the folder of slurm.conf. Each file's part is in that file's encoding. */
    public static byte[] patch(ConfigSet from, ConfigSet to) {
        ByteArrayOutputStream patch = new ByteArrayOutputStream();
        for (FileChange change : FileChange.between(from, to)) {
            ConfigFile file =
                    to.file(change.name()).or(() -> from.file(change.name())).orElseThrow();

            String mode = from.file(change.name()).isEmpty() && file.isScript()
                    ? "diff --git a/%1$s b/%1$s\nnew file mode 100755\n".formatted(change.name())
                    : "";
            patch.writeBytes(file.with(mode + String.join("\n", unified(change.name(), from, to)) + "\n")
                    .bytes());
        }
        return patch.toByteArray();
    }

    static List<String> unified(String name, ConfigSet from, ConfigSet to) {
        List<String> old = patchLines(from.file(name));
        String path = name.replaceFirst("^/", "");
        return UnifiedDiffUtils.generateUnifiedDiff(
                from.file(name).isPresent() ? "a/" + path : null,
                "b/" + path,
                old,
                LineDiff.of(old, patchLines(to.file(name))),
                CONTEXT);
    }

    private static List<String> patchLines(Optional<ConfigFile> file) {
        return FileChange.lines(file).stream()
                .map(line -> line.endsWith("\n")
                        ? line.substring(0, line.length() - 1)
                        : line + "\n\\ No newline at end of file")
                .toList();
    }

    /** GresTypes and the nodes' lines, each complete without NodeName=DEFAULT. No nodes stands for all. */
    public static String slurmSnippet(Deployment deployment, List<String> nodes) {
        ConfigSet main = deployment.main();
        if (!main.has(ConfigSet.SLURM)) {
            throw new BadInputException("There is no slurm.conf here.");
        }
        StringBuilder text = new StringBuilder(
                main.gresTypes().isEmpty() ? "" : "GresTypes=" + String.join(",", main.gresTypes()) + "\n");
        Map<String, List<String>> alike = new LinkedHashMap<>();
        Map<List<ConfigLine>, List<String>> byLines = new LinkedHashMap<>();
        groups(deployment, nodes)
                .forEach((config, names) -> byLines.computeIfAbsent(config.slurmLines(), key -> new ArrayList<>())
                        .addAll(names));
        byLines.forEach((lines, names) -> {
            Map<String, String> narrowed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            narrowed.putAll(LineSubset.changes(lines.get(0), names));
            Map<String, String> settings = new LinkedHashMap<>();
            for (ConfigLine line : lines) {
                line.settings().stream()
                        .skip(1)
                        .map(ConfigLine.Setting::key)
                        .forEach(key -> settings.putIfAbsent(
                                Words.lower(key).replace("features", "feature"),
                                setting(key, narrowed.getOrDefault(key, line.get(key)))));
            }
            String rest = String.join("", settings.values());
            if (narrowed.size() > 1) {
                alike.put("NodeName=" + narrowed.get("NodeName") + rest, List.of());
            } else {
                alike.computeIfAbsent(rest, key -> new ArrayList<>()).addAll(names);
            }
        });
        alike.forEach((rest, names) -> text.append(names.isEmpty() ? "" : "NodeName=" + Hostlist.fold(names))
                .append(rest)
                .append('\n'));
        if (alike.isEmpty()) {
            throw new BadInputException("slurm.conf defines no node, so there is nothing to export.");
        }
        return text.toString();
    }

    /** Every line names its nodes and their AutoDetect, so the snippet means the same in any gres.conf. */
    public static String gresSnippet(Deployment deployment, List<String> nodes) {
        if (deployment.variants().stream().noneMatch(files -> files.has(ConfigSet.GRES))) {
            throw new BadInputException("There is no gres.conf here.");
        }
        Map<List<String>, List<String>> alike = new LinkedHashMap<>();
        groups(deployment, nodes).forEach((config, names) -> {
            Set<String> listed = config.gres().stream().map(GresItem::name).collect(toSet());
            List<String> lines = new ArrayList<>();
            if (!config.autoDetect().isEmpty()
                    && (!listed.isEmpty() || config.slurmLines().isEmpty())) {
                lines.add(" AutoDetect=" + config.autoDetect());
            } else if (config.detectLine()
                    .filter(line -> line.opensWith("NodeName"))
                    .isPresent()) {
                lines.add(" AutoDetect=off");
            }
            config.gresLines().stream()
                    .filter(line -> line.find("Name").isPresent()
                            && (line.opensWith("NodeName")
                                    || config.slurmLines().isEmpty()
                                    || listed.contains(line.get("Name"))))
                    .forEach(line -> lines.add(line.settings().stream()
                            .filter(setting -> !setting.is("NodeName", "AutoDetect"))
                            .map(setting -> setting(setting.key(), setting.value()))
                            .collect(joining())));
            alike.computeIfAbsent(lines, key -> new ArrayList<>()).addAll(names);
        });
        StringBuilder text = new StringBuilder();
        alike.forEach((lines, names) -> lines.forEach(line -> text.append(
                        names.equals(List.of(NodeConfig.ANY_NODE))
                                ? line.strip()
                                : "NodeName=" + Hostlist.fold(names) + line)
                .append('\n')));
        return text.toString();
    }

    private static String setting(String key, String value) {
        return " " + key + "=" + (value.isEmpty() || value.contains(" ") ? '"' + value + '"' : value);
    }

    private static Map<NodeConfig, List<String>> groups(Deployment deployment, List<String> nodes) {
        deployment.variants().forEach(ConfigCheck::requireReadable);
        ConfigEditor.requireNodes(deployment.main(), nodes);
        Set<String> wanted = Set.copyOf(nodes);
        Map<NodeConfig, List<String>> groups = new LinkedHashMap<>();
        deployment.nodes().forEach((name, config) -> {
            if (wanted.isEmpty() || wanted.contains(name)) {
                groups.computeIfAbsent(config, key -> new ArrayList<>()).add(name);
            }
        });
        return groups;
    }
}
