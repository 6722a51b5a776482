package gresdeck.model.change.config;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.RunningDifferences;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares files and nodes after a rollback with how they were before the rollout. */
final class RollbackFindings {
    private RollbackFindings() {}

    static Rollback.Report report(
            JournalEntry entry,
            JournalEntry rollback,
            Cluster earlier,
            Optional<Cluster> now,
            Optional<Deployment> files) {
        List<String> left = new ArrayList<>();
        List<Step> restored = rollback.doneSteps();
        List<WriteFile> unrestored = rollback.steps(WriteFile.class).stream()
                .filter(write -> !restored.contains(write))
                .toList();
        for (WriteFile write : unrestored) {
            FileEdit original =
                    new FileEdit(write.hosts(), write.path(), write.change().reversed(), false);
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
        if (!undone && unrestored.isEmpty() && !rollback.steps(WriteFile.class).isEmpty()) {
            left.add(0, "The change is out of the files.");
        }
        if (!Step.only(Activation.Reconfigure.class, restored).isEmpty()) {
            now.ifPresent(cluster -> left.addAll(stillInvalid(earlier, cluster)));
        }
        if (unrestored.isEmpty()) {
            files.ifPresent(found -> left.addAll(othersEdits(entry, found)));
        }
        left.addAll(now.map(cluster -> serviceStates(entry, earlier, cluster))
                .orElse(List.of("slurmctld could not be asked, so the state of the nodes is not known.")));
        return new Rollback.Report(rollback, undone, left.stream().distinct().toList());
    }

    /** What the running nodes have of the change, and did not have before it. */
    static List<String> live(JournalEntry entry, Cluster earlier, Cluster now) {
        Function<Cluster, Function<String, Optional<Values>>> running = cluster ->
                name -> cluster.node(name).map(node -> new Values(node.gres().configured(), node.features()));
        List<String> before = traces(entry, running.apply(earlier), "is live");
        Stream<String> others = new RolloutEntry(entry, true)
                .differences().differences().stream()
                        .filter(back ->
                                RunningDifferences.isMissing(back, now) && !RunningDifferences.isMissing(back, earlier))
                        .map(back -> "This is live: " + back.reversed().sentence() + ".");
        return Stream.concat(
                        traces(entry, running.apply(now), "is live").stream().filter(trace -> !before.contains(trace)),
                        others)
                .toList();
    }

    /** A reconfigure has slurmd detect its hardware anew, so a card that was lost earlier may show only then. */
    private static List<String> stillInvalid(Cluster earlier, Cluster now) {
        Predicate<Node> isInvalid = node -> node.state().has(NodeFlag.INVALID_REG);
        NodesByText invalid = new NodesByText();
        now.nodes().stream()
                .filter(isInvalid)
                .filter(node ->
                        earlier.node(node.name()).filter(isInvalid.negate()).isPresent())
                .forEach(node -> invalid.add(node.name(), "invalid with the old files too, so check its hardware."));
        return invalid.sentences();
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
        for (RequireRegistered check : entry.steps(RequireRegistered.class)) {
            Map<String, RequireRegistered.Expected> old = RequireRegistered.Expected.byNode(check.before());
            RequireRegistered.Expected.byNode(check.after())
                    .forEach((name, after) -> values.apply(name).ifPresent(found -> {
                        RequireRegistered.Expected before = old.getOrDefault(name, after);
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

    private static boolean hasGres(Values found, RequireRegistered.Expected expected) {
        return Drift.sameGres(found.gres(), GresText.parse(expected.gres()), expected.detected());
    }

    private static List<String> othersEdits(JournalEntry entry, Deployment files) {
        Map<String, Deployment.Host> hosts = files.hosts().stream().collect(toMap(Deployment.Host::name, host -> host));
        Set<String> edited = new TreeSet<>();
        for (ConfigChecks.RequireUnchanged check : new RolloutEntry(entry, true).filesBefore()) {
            check.hosts().stream()
                    .flatMap(name -> Stream.ofNullable(hosts.get(name)))
                    .forEach(host -> host.stamps().forEach((name, stamp) -> {
                        if (!stamp.fingerprint().equals(check.fingerprints().get(name))) {
                            edited.add(name.startsWith("/") ? name : check.folder() + "/" + name);
                        }
                    }));
        }
        return edited.isEmpty() ? List.of() : List.of("Someone else's edit stays in " + Words.some(edited, 6) + ".");
    }

    private static List<String> serviceStates(JournalEntry entry, Cluster earlier, Cluster now) {
        NodesByText changed = new NodesByText();
        for (String name : entry.steps(RequireRegistered.class).stream()
                .flatMap(check -> check.nodes().stream())
                .toList()) {
            now.node(name)
                    .filter(node ->
                            !earlier.node(name).map(ServiceState::of).equals(Optional.of(ServiceState.of(node))))
                    .ifPresent(node -> changed.add(
                            name,
                            RolloutDrain.isOn(node)
                                    ? "still drained for a GPU config change."
                                    : ServiceState.of(node).describe() + ", which this change did not set."));
        }
        return changed.sentences();
    }
}
