package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.gpu.Card;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The table in the TaskProlog by which it numbers each vendor's cards. A line is a node, its device files in IDX order,
 * and the same in the vendors' order.
 */
public record VendorTable(Map<String, Row> rows) {
    public static final VendorTable NONE = new VendorTable(Map.of());

    private static final String SCRIPT = requireNonNull(ConfigSet.SCRIPTS.get("TaskProlog"));
    private static final Pattern SETTING = Pattern.compile("(?m)^cards='([^']*)'$");

    public record Row(List<String> byIndex, List<String> byVendor) {}

    public static boolean isNamedBy(ConfigSet files) {
        return files.setting("TaskProlog").endsWith(SCRIPT);
    }

    public static VendorTable inUse(ConfigSet files) {
        Map<String, Row> rows = new TreeMap<>(NaturalOrder.NAMES);
        String script =
                isNamedBy(files) ? files.file(SCRIPT).map(ConfigFile::text).orElse("") : "";
        SETTING.matcher(script)
                .results()
                .limit(1)
                .flatMap(match -> match.group(1).lines())
                .map(line -> line.split(" "))
                .filter(cells -> cells.length == 3)
                .forEach(cells -> rows.put(cells[0], new Row(Words.items(cells[1]), Words.items(cells[2]))));
        return new VendorTable(rows);
    }

    public boolean covers(String node, NodeConfig config) {
        return rows.containsKey(node)
                && config.autoDetect().isEmpty()
                && rows.get(node).byIndex().equals(config.deviceFiles());
    }

    VendorTable with(String node, List<String> byVendor) {
        Map<String, Row> more = new TreeMap<>(NaturalOrder.NAMES);
        more.putAll(rows);
        more.put(node, new Row(List.of(), byVendor));
        return new VendorTable(more);
    }

    /** The files with this table in their TaskProlog, and its IDX order as they now have it. Cards of unknown order follow their names. */
    ConfigSet writtenInto(ConfigSet files) {
        Map<String, Row> fresh = new LinkedHashMap<>();
        rows.forEach((node, row) -> {
            List<String> listed = Optional.ofNullable(files.nodes().get(node))
                    .map(NodeConfig::deviceFiles)
                    .orElse(List.of());
            if (!listed.isEmpty()
                    && listed.stream().allMatch(file -> Card.Vendor.ofFile(file).isPresent())
                    && node.matches("[\\w.-]+")) {
                List<String> byName = listed.stream().sorted(NaturalOrder.NAMES).toList();
                fresh.put(node, new Row(listed, row.byVendor().containsAll(listed) ? row.byVendor() : byName));
            }
        });
        String setting = Matcher.quoteReplacement(new VendorTable(fresh).setting());
        return files.file(SCRIPT)
                .filter(file -> !rows.isEmpty())
                .map(file -> files.with(
                        List.of(file.with(SETTING.matcher(file.text()).replaceFirst(setting)))))
                .orElse(files);
    }

    String setting() {
        return "cards='"
                + rows.entrySet().stream()
                        .map(row -> row.getKey() + " "
                                + String.join(",", row.getValue().byIndex()) + " "
                                + String.join(",", row.getValue().byVendor()))
                        .collect(joining("\n"))
                + "'";
    }
}
