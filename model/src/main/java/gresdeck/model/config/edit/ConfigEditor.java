package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies edits to the files of every host. */
public final class ConfigEditor {
    private ConfigEditor() {}

    public static Deployment apply(Deployment deployment, List<ConfigEdit> edits) {
        Deployment edited = deployment;
        List<ConfigEdit> ofNodes = new ArrayList<>();
        for (ConfigEdit edit : edits) {
            if (edit instanceof LineEdit lines) {
                edited = applyLines(applyToNodes(edited, ofNodes), lines);
                ofNodes.clear();
            } else if (!(edit instanceof ConfigEdit.Adopt || edit instanceof ConfigEdit.AdoptAll)) {
                ofNodes.add(edit);
            }
        }
        return edits.isEmpty()
                ? deployment
                : inEachVariant(
                        applyToNodes(edited, ofNodes), files -> TresLists.follow(deployment.main(), files, edits));
    }

    private static Deployment inEachVariant(Deployment deployment, UnaryOperator<ConfigSet> change) {
        Map<ConfigSet, ConfigSet> changed = new HashMap<>();
        return deployment.with(host -> changed.computeIfAbsent(host.files(), change));
    }

    /** An edit of the text may be the one that mends the files. */
    private static Deployment applyLines(Deployment deployment, LineEdit edit) {
        if (!(edit instanceof ReplaceText)) {
            requireEditable(deployment);
        }
        return inEachVariant(deployment, files -> edit.applyTo(files, deployment.main()));
    }

    private static void requireEditable(Deployment deployment) {
        if (!deployment.main().has(ConfigSet.SLURM)) {
            throw new BadInputException(
                    "There is no slurm.conf to edit. An edit keeps both files consistent, so give both.");
        }
        deployment.variants().forEach(ConfigCheck::requireReadable);
    }

    private static Deployment applyToNodes(Deployment deployment, List<ConfigEdit> edits) {
        if (edits.isEmpty()) {
            return deployment;
        }
        requireEditable(deployment);
        ConfigSet main = deployment.main();
        edits.forEach(edit -> requireNodes(main, edit.nodes()));
        Map<String, NodeConfig> effective = deployment.nodes();
        Function<String, ConfigSet> filesOf = deployment.filesByNode();
        Map<ConfigSet, ConfigSet> edited = new HashMap<>();
        for (ConfigSet files : deployment.variants()) {
            Predicate<String> usesTheseFiles = node -> filesOf.apply(node).hasSameGres(files)
                    || haveSameGres(files.nodes().get(node), effective.get(node));
            Map<String, NodeDraft> drafts = new LinkedHashMap<>();
            for (ConfigEdit edit : edits) {
                boolean applied = false;
                for (String node : edit.nodes().stream()
                        .distinct()
                        .filter(files.nodes()::containsKey)
                        .toList()) {
                    NodeConfig here = requireNonNull(files.nodes().get(node));
                    NodeConfig own = requireNonNull(effective.get(node));
                    NodeConfig config = new NodeConfig(
                            here.slurmLines(), (usesTheseFiles.test(node) ? here : own).gresLines(), own.table());
                    applied |= drafts.computeIfAbsent(node, name -> new NodeDraft(name, config))
                            .apply(edit);
                }
                if (!applied && files == main && !edit.nodes().isEmpty()) {
                    throw nothingToEdit(edit, drafts);
                }
            }
            edited.put(files, written(files, new ConfigWriter(files, drafts, usesTheseFiles), edits));
        }
        return deployment.with(host -> requireNonNull(edited.get(host.files())));
    }

    /** Adds what the edits change beyond the nodes' lines. The TaskProlog's table follows every change of IDX. */
    private static ConfigSet written(ConfigSet files, ConfigWriter writer, List<ConfigEdit> edits) {
        Map<String, ConfigFile> scripts = new TreeMap<>();
        Map<String, Map<String, String>> settings = new LinkedHashMap<>();
        VendorTable table = VendorTable.inUse(files);
        for (ConfigEdit edit : edits) {
            if (edit instanceof ConfigEdit.InstallScripts install
                    && !(install.nodes().isEmpty() && JobScripts.areIn(files))) {
                for (String key : ConfigSet.SCRIPTS.keySet()) {
                    scripts.put(key, install.scripts().file(files, key));
                }
            } else if (edit instanceof ConfigEdit.SetSettings set) {
                settings.computeIfAbsent(set.partition(), key -> new LinkedHashMap<>())
                        .putAll(set.values());
            } else if (edit instanceof ConfigEdit.MixVendors mix) {
                scripts.put("TaskProlog", JobScripts.USUAL.file(files, "TaskProlog"));
                for (String node : mix.nodes()) {
                    table = table.with(node, mix.filesInVendorOrder());
                }
            }
        }
        String folder = files.folder().isEmpty() ? "/etc/slurm" : files.folder();
        scripts.keySet()
                .forEach(key -> writer.lines.set(
                        key, requireNonNull(JobScripts.settings(folder).get(key))));
        settings.forEach((partition, values) -> {
            if (partition.isEmpty()) {
                values.forEach(writer.lines::set);
            } else {
                writer.lines.setOnPartition(partition, values);
            }
        });
        return table.writtenInto(writer.write().with(scripts.values()));
    }

    /** Copies that differ elsewhere still get the edit where they agree on the node. */
    private static boolean haveSameGres(@Nullable NodeConfig one, @Nullable NodeConfig other) {
        return one != null && other != null && one.gresMeaning().equals(other.gresMeaning());
    }

    /** The nodes that must be read before these edits can be applied. */
    public static List<String> needTables(Deployment files, List<ConfigEdit> edits) {
        List<String> named = edits.stream()
                .filter(ConfigEdit::isByDevice)
                .flatMap(edit -> edit.nodes().stream())
                .distinct()
                .toList();
        Map<String, NodeConfig> configs = named.isEmpty() ? Map.of() : files.nodes();
        return named.stream()
                .filter(name -> configs.containsKey(name) && !configs.get(name).knowsOrder())
                .toList();
    }

    public static void requireNodes(ConfigSet files, List<String> names) {
        List<String> unknown =
                names.stream().filter(name -> !files.nodes().containsKey(name)).toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException("The config files have no node " + Words.quoted(Hostlist.fold(unknown)) + "."
                    + Words.suggestion(unknown.get(0), files.nodes().keySet()));
        }
    }

    private static BadInputException nothingToEdit(ConfigEdit edit, Map<String, NodeDraft> drafts) {
        List<String> types = edit.nodes().stream()
                .flatMap(node -> requireNonNull(drafts.get(node)).types().stream())
                .distinct()
                .toList();
        String nodes = Hostlist.fold(edit.nodes());
        return new BadInputException(
                edit instanceof ConfigEdit.Rename rename && !types.isEmpty()
                        ? "slurm.conf gives " + nodes + " no GPU of type " + Words.quoted(rename.from())
                                + ". The types there are: " + Words.printable(String.join(", ", types)) + "."
                        : "slurm.conf gives " + nodes + " no GPUs.");
    }
}
