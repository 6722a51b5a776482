package gresdeck.model.config.edit;

import static java.util.stream.Collectors.toCollection;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps AccountingStorageTRES and the weights of GPU types in step with an edit of the types. */
final class TresLists {
    private static final String TRACKED = "AccountingStorageTRES";
    private static final String TYPED = "gres/gpu:";

    private TresLists() {}

    /** A new type is tracked if the one that it replaces was, or on a new node if any is. */
    static ConfigSet follow(ConfigSet before, ConfigSet after, List<ConfigEdit> edits) {
        List<String> tracked = new ArrayList<>(Words.items(after.setting(TRACKED)));
        if (tracked.stream().noneMatch(tres -> Words.lower(tres).startsWith(TYPED))) {
            return after;
        }
        Predicate<String> isTracked = type -> tracked.stream().anyMatch((TYPED + type)::equalsIgnoreCase);
        for (ConfigEdit edit : edits) {
            List<String> nodes = edit instanceof AddNodes added
                    ? added.names()
                    : edit instanceof ConfigEdit.Rename || edit instanceof ConfigEdit.SetType
                            ? edit.nodes()
                            : List.of();
            Set<String> old = types(before, nodes);
            if (edit instanceof ConfigEdit.Rename rename
                    ? isTracked.test(rename.from())
                    : old.isEmpty() || old.stream().anyMatch(isTracked)) {
                types(after, nodes).stream()
                        .filter(type -> !old.contains(type) && !isTracked.test(type))
                        .forEach(type -> tracked.add(TYPED + type));
            }
        }
        ConfigSet edited = after;
        Set<String> left = types(after, after.nodes().keySet());
        for (ConfigEdit edit : edits) {
            if (edit instanceof ConfigEdit.Rename rename
                    && isTracked.test(rename.from())
                    && isTracked.test(rename.to())) {
                boolean stays = left.contains(rename.from());
                edited = withWeights(edited, TYPED + rename.from(), TYPED + rename.to(), stays);
                tracked.removeIf(tres -> !stays && tres.equalsIgnoreCase(TYPED + rename.from()));
            }
        }
        LineChanges lines = new LineChanges(edited);
        lines.set(TRACKED, String.join(",", tracked));
        return lines.applied();
    }

    private static Set<String> types(ConfigSet files, Collection<String> nodes) {
        return nodes.stream()
                .flatMap(name -> Stream.ofNullable(files.nodes().get(name)))
                .distinct()
                .flatMap(config -> config.gres().stream())
                .filter(GresItem::isGpu)
                .flatMap(item -> Stream.ofNullable(item.type()))
                .collect(toCollection(LinkedHashSet::new));
    }

    /** slurmctld exits on a weight for a TRES that it does not track. */
    private static ConfigSet withWeights(ConfigSet files, String from, String to, boolean stays) {
        LineChanges lines = new LineChanges(files);
        for (ConfigLine line : files.slurmLines()) {
            line.find("TRESBillingWeights", "PriorityWeightTRES").ifPresent(setting -> {
                List<String> old = Words.items(setting.value());
                boolean hasNew = old.stream().anyMatch(weight -> isOf(weight, to));
                List<String> fresh = old.stream()
                        .flatMap(weight -> !isOf(weight, from)
                                ? Stream.of(weight)
                                : Words.nonEmpty(
                                        stays ? weight : "", hasNew ? "" : to + weight.substring(from.length()))
                                        .stream())
                        .toList();
                if (!fresh.equals(old)) {
                    lines.change(line, Map.of(setting.key(), String.join(",", fresh)));
                }
            });
        }
        return lines.applied();
    }

    private static boolean isOf(String weight, String tres) {
        return Words.lower(weight).startsWith(Words.lower(tres) + "=");
    }
}
