package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Staged edits with their outcome: what the screen shows, and what an export holds. */
public record Draft(Deployment before, List<ConfigEdit> edits, Deployment after, SlurmVersion version) {
    public static Draft of(Deployment files, List<ConfigEdit> edits, SlurmVersion version) {
        return new Draft(files, List.copyOf(edits), ConfigEditor.apply(files, edits), version);
    }

    public <T extends ConfigEdit> List<T> edits(Class<T> type) {
        return edits.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public boolean adoptsAll() {
        return !edits(ConfigEdit.AdoptAll.class).isEmpty();
    }

    /** With hosts that are new to the cluster. They get the controller's files, whatever they have now. */
    public Draft withNewHosts(List<Deployment.Host> hosts) {
        List<Deployment.Host> old = new ArrayList<>(before.hosts());
        List<Deployment.Host> fresh = new ArrayList<>(after.hosts());
        boolean gresIsCentral = before.main().has(ConfigSet.GRES)
                && before.main().gresLines().stream().noneMatch(line -> line.opensWith("Name"));
        ConfigSet withoutScripts =
                ConfigSet.SCRIPTS.values().stream().reduce(before.main(), ConfigSet::without, (one, other) -> other);
        for (Deployment.Host host : hosts) {
            ConfigSet own = host.files();
            List<ConfigFile> copied = after.main().files().stream()
                    .filter(file -> gresIsCentral
                            || !file.name().equals(ConfigSet.GRES)
                            || own == before.main()
                            || !own.has(ConfigSet.GRES))
                    .toList();
            old.add(host.configless() ? host.with(withoutScripts) : host);
            fresh.add(host.with(host.configless() || own == before.main() ? after.main() : own.with(copied)));
        }
        return hosts.isEmpty() ? this : new Draft(before.withHosts(old), edits, after.withHosts(fresh), version);
    }

    /** The nodes whose GRES change, which must be free of GPU jobs. */
    public List<String> gpuNodes() {
        Map<String, NodeConfig> old = before.nodes();
        Map<NodeConfig, List<String>> meanings = new HashMap<>();
        Function<NodeConfig, List<String>> meaning = config ->
                config.gres().isEmpty() ? List.of() : meanings.computeIfAbsent(config, NodeConfig::gresMeaning);
        Set<String> changed = new LinkedHashSet<>();
        after.nodes().forEach((name, config) -> {
            if (!meaning.apply(config).equals(meaning.apply(old.getOrDefault(name, config)))) {
                changed.add(name);
            }
        });
        edits.stream().filter(ConfigEdit.Adopt.class::isInstance).forEach(edit -> changed.addAll(edit.nodes()));
        return List.copyOf(changed);
    }

    /** The nodes whose cards would get other IDX while nothing confines jobs to their own. */
    public List<String> reorderedUnconfined() {
        Map<String, NodeConfig> old = before.nodes();
        Map<String, NodeConfig> fresh = after.nodes();

        if (after.main().constrainsDevices()) {
            return List.of();
        }
        return gpuNodes().stream()
                .filter(name -> old.containsKey(name) && fresh.containsKey(name))
                .filter(name -> {
                    List<String> order = requireNonNull(fresh.get(name)).deviceFiles();
                    List<String> was = requireNonNull(old.get(name)).deviceFiles();
                    return !order.equals(was) && Set.copyOf(order).equals(Set.copyOf(was));
                })
                .toList();
    }

    /** Why the edits may not be used as they are, if a ranking reorders cards without ConstrainDevices. */
    public Optional<String> unconfinedRanking() {
        boolean ranks = edits.stream().anyMatch(ConfigEdit.Rank.class::isInstance);
        List<String> nodes = ranks ? reorderedUnconfined() : List.of();
        return nodes.isEmpty()
                ? Optional.empty()
                : Optional.of("The cards of " + Hostlist.fold(nodes)
                        + " would get other IDX, so without ConstrainDevices jobs would use another"
                        + " card than the one allocated. First set TaskPlugin=task/cgroup, and"
                        + " ConstrainDevices=yes in cgroup.conf.");
    }

    /** The changes to each kind of host, the controller's first, with the hosts that they are for. */
    public Map<List<FileChange>, List<Deployment.Host>> changes() {
        Map<List<ConfigSet>, List<FileChange>> known = new HashMap<>();
        Map<List<FileChange>, List<Deployment.Host>> changes = new LinkedHashMap<>();
        for (int i = 0; i < before.hosts().size(); i++) {
            List<FileChange> own = known.computeIfAbsent(
                    List.of(before.hosts().get(i).files(), after.hosts().get(i).files()),
                    pair -> FileChange.between(pair.get(0), pair.get(1)));
            if (!own.isEmpty()) {
                changes.computeIfAbsent(own, key -> new ArrayList<>())
                        .add(before.hosts().get(i));
            }
        }
        return changes;
    }

    /** The controller's files that the edits change, whole. */
    public List<ConfigFile> editedFiles() {
        return after.main().files().stream()
                .filter(file -> !before.main().file(file.name()).equals(Optional.of(file)))
                .toList();
    }

    public byte[] patch() {
        return ConfigExport.patch(before.main(), after.main());
    }
}
