package gresdeck.model.plan;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.Drift;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How files and nodes stand after a rollback, from reading them again.
 *
 * @param undone whether the rollback ran to its end, and nothing of the change was seen to be left
 * @param differences what is not as it was before the change, or could not be read
 */
public record RollbackReport(JournalEntry rollback, boolean undone, List<String> differences) {
    /** A reading is empty where it failed. The earlier one is from before the change. */
    public static RollbackReport of(
            JournalEntry entry,
            JournalEntry rollback,
            Cluster earlier,
            Optional<Cluster> now,
            Optional<Deployment> files) {
        List<String> left = new ArrayList<>();
        List<Step> restored = rollback.lines().stream()
                .filter(line -> line.progress() == JournalEntry.Progress.DONE)
                .map(JournalEntry.Line::step)
                .toList();
        List<Step.WriteFile> unrestored = rollback.steps(Step.WriteFile.class).stream()
                .filter(write -> !restored.contains(write))
                .toList();
        for (Step.WriteFile write : unrestored) {
            Step.WriteFile original = new Step.WriteFile(
                    write.hosts(), write.path(), write.change().reversed(), false);
            left.add(write.path() + " was not restored."
                    + (write.change().after().equals(ConfigFile.ABSENT)
                            ? ""
                            : " Its old content is in " + write.path() + "." + original.backupTag() + ".bak."));
        }
        if (!unrestored.isEmpty()) {
            files.ifPresent(found -> left.addAll(inFiles(entry, found)));
        }
        now.ifPresent(cluster -> left.addAll(live(entry, earlier, cluster)));
        boolean undone = left.isEmpty() && rollback.status() == JournalEntry.Status.DONE;
        if (!undone
                && unrestored.isEmpty()
                && !rollback.steps(Step.WriteFile.class).isEmpty()) {
            left.add(0, "The change is out of the files.");
        }
        if (unrestored.isEmpty()) {
            files.ifPresent(found -> left.addAll(othersEdits(entry, found)));
        }
        left.addAll(now.map(cluster -> standings(entry, earlier, cluster))
                .orElse(List.of("slurmctld could not be asked, so the state of the nodes is not known.")));
        return new RollbackReport(rollback, undone, left.stream().distinct().toList());
    }

    public String sentence() {
        if (undone && differences.isEmpty()) {
            return "Failed, and rolled back: files and nodes are as they were.";
        }
        return (undone ? "Failed, and rolled back. " : "Failed, and so did the rollback. ")
                + String.join(" ", differences);
    }

    /** What the running nodes have of the change, and did not have before it. */
    static List<String> live(JournalEntry entry, Cluster earlier, Cluster now) {
        Function<Cluster, Function<String, Optional<Values>>> running = cluster ->
                name -> cluster.node(name).map(node -> new Values(node.gres().configured(), node.features()));
        List<String> before = traces(entry, running.apply(earlier), "is live");
        return traces(entry, running.apply(now), "is live").stream()
                .filter(trace -> !before.contains(trace))
                .toList();
    }

    private static List<String> inFiles(JournalEntry entry, Deployment files) {
        Map<String, NodeConfig> configs = files.nodes();
        return traces(
                entry,
                name -> Optional.ofNullable(configs.get(name))
                        .map(config -> new Values(config.gres(), config.features())),
                "is still in the files");
    }

    private record Values(List<GresItem> gres, List<String> features) {}

    private static List<String> traces(JournalEntry entry, Function<String, Optional<Values>> values, String where) {
        NodesByText traces = new NodesByText();
        for (Step.RequireRegistered check : entry.steps(Step.RequireRegistered.class)) {
            Map<String, Step.Expected> old = Step.Expected.byNode(check.before());
            Step.Expected.byNode(check.after())
                    .forEach((name, after) -> values.apply(name).ifPresent(found -> {
                        Step.Expected before = old.getOrDefault(name, after);
                        if (hasGres(found, after) && !hasGres(found, before)) {
                            traces.add(name, "Gres=" + after.gres() + " " + where + ".");
                        }
                        after.features().stream()
                                .filter(feature -> !before.features().contains(feature)
                                        && found.features().contains(feature))
                                .forEach(feature -> traces.add(name, "the feature " + feature + " " + where + "."));
                        before.features().stream()
                                .filter(feature -> !after.features().contains(feature)
                                        && !found.features().contains(feature))
                                .forEach(feature ->
                                        traces.add(name, "the removal of the feature " + feature + " " + where + "."));
                    }));
        }
        return traces.sentences();
    }

    private static boolean hasGres(Values found, Step.Expected expected) {
        return Drift.sameGres(found.gres(), GresText.parse(expected.gres()), expected.detected());
    }

    private static List<String> othersEdits(JournalEntry entry, Deployment files) {
        Map<String, Deployment.Host> hosts = files.hosts().stream().collect(toMap(Deployment.Host::name, host -> host));
        Set<String> edited = new TreeSet<>();
        for (Step.RequireUnchanged check : new JournalSteps(entry, true).filesBefore()) {
            check.hosts().stream()
                    .flatMap(name -> Stream.ofNullable(hosts.get(name)))
                    .forEach(host -> host.stamps().forEach((name, stamp) -> {
                        if (!stamp.fingerprint().equals(check.fingerprints().get(name))) {
                            edited.add(check.path(name));
                        }
                    }));
        }
        return edited.isEmpty() ? List.of() : List.of("Someone else's edit stays in " + Words.some(edited, 6) + ".");
    }

    private static List<String> standings(JournalEntry entry, Cluster earlier, Cluster now) {
        NodesByText changed = new NodesByText();
        for (String name : entry.steps(Step.RequireRegistered.class).stream()
                .flatMap(check -> Step.Expected.byNode(check.after()).keySet().stream())
                .toList()) {
            now.node(name)
                    .filter(node -> !earlier.node(name).map(Standing::of).equals(Optional.of(Standing.of(node))))
                    .ifPresent(node -> changed.add(
                            name,
                            Rivals.isFenced(node)
                                    ? "still drained for a GPU config change."
                                    : Standing.of(node).describe() + ", which this change did not set."));
        }
        return changed.sentences();
    }
}
