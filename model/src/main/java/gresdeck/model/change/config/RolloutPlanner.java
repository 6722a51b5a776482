package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Scenario;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plans the way from the files as they are to the files as they should be, live on every daemon. */
final class RolloutPlanner {

    /**
     * How to roll out.
     *
     * @param activate whether the daemons are to take the files up
     * @param nodes the nodes that the change is about
     * @param returns where nodes that an earlier attempt drained should end up
     */
    record Options(boolean activate, boolean whenIdle, List<String> nodes, Map<Node, ServiceState> returns) {}

    private record Target(String path, FileChange change) {}

    private final PlanBuilder plan;
    private final Cluster cluster;
    private final Draft draft;
    private final Deployment now;
    private final List<String> gpuNodes;
    private final Map<List<FileChange>, List<Deployment.Host>> changes;

    RolloutPlanner(PlanBuilder plan, Cluster cluster, Draft draft) {
        this.plan = plan;
        this.cluster = cluster;
        this.draft = draft;
        now = draft.before();
        gpuNodes = draft.gpuNodes();
        changes = draft.changes();
    }

    void plan(Options options) {
        RolloutRisks risks = new RolloutRisks(plan, cluster, draft, gpuNodes);
        if (changes.isEmpty()
                && gpuNodes.isEmpty()
                && options.returns().isEmpty()
                && (!draft.edits().stream().allMatch(ConfigEdit.Adopt.class::isInstance) || !options.activate())) {
            return;
        }
        if (!now.isLive() || !options.activate()) {
            risks.ofTheFiles(false);
            write();
            plan.effect(
                    now.isLive()
                            ? "Nothing is reconfigured: Slurm takes this up at the next reconfigure or restart."
                            : "Only the files change. No cluster is touched.");
            ServiceStatePlanner.move(plan, cluster, options.returns());
            return;
        }
        risks.ofGoingLive(options.whenIdle(), options.nodes());
        risks.ofOtherRollouts(options.returns().keySet());
        List<Node> affected =
                gpuNodes.stream().flatMap(name -> cluster.node(name).stream()).toList();
        List<String> reachable = names(affected.stream()
                .filter(node -> node.isAwake() && !now.unreached().containsKey(node.name())));
        boolean restart = !draft.version().atLeast(23, 11) && !gpuNodes.isEmpty();
        List<String> restarted = !restart
                ? List.of()
                : draft.changesGresTypes()
                        ? names(cluster.nodes().stream()
                                .filter(node ->
                                        node.isAwake() && !now.unreached().containsKey(node.name())))
                        : reachable;
        Function<Node, ServiceState> drained =
                node -> node.isOutOfService() ? ServiceState.of(node) : RolloutDrain.STATE;

        validate(reachable, restart, restarted, !affected.isEmpty());
        plan.stage("Keep new jobs off", ServiceStatePlanner.steps(affected, ServiceState::of, drained));
        plan.stage(
                "Check for jobs",
                affected.isEmpty()
                        ? List.of()
                        : List.of(new RequireGpusIdle(names(affected.stream()), options.whenIdle())));
        write();
        plan.stage("Check for other edits", unchanged());
        plan.stage(
                "Restart the controller",
                restart ? List.of(new Activation.Restart(now.controllers(), "slurmctld")) : List.of());
        plan.stage(
                "Restart the nodes",
                restarted.isEmpty() ? List.of() : List.of(new Activation.Restart(restarted, "slurmd")));
        plan.stage("Reconfigure", List.of(new Activation.Reconfigure()));
        List<String> concerned = Stream.concat(options.nodes().stream(), gpuNodes.stream())
                .distinct()
                .toList();
        plan.stage(
                "Confirm",
                List.of(new RequireRegistered(
                        expected(now, concerned),
                        expected(draft.after(), concerned),
                        gpuNodes,
                        restart ? restarted : reachable,
                        names(cluster.nodes().stream()
                                .filter(node -> node.state().has(NodeFlag.INVALID_REG))))));
        List<Node> returning = Stream.concat(affected.stream(), options.returns().keySet().stream())
                .distinct()
                .toList();
        plan.stage(
                "Return to service",
                ServiceStatePlanner.steps(
                        returning, drained, node -> options.returns().getOrDefault(node, ServiceState.of(node))));

        plan.effect("How the nodes get the files: " + now.distribution()
                + ". The ten newest backups of each file are kept.");
        Impact.describe(
                        Scenario.AS_IT_IS.pool(cluster, now.nodes()),
                        new Scenario(Set.of(), Set.of(), Optional.of(draft)).pool(cluster, now.nodes()),
                        "will no longer match requests for that type")
                .forEach(plan::effect);
        if (!affected.isEmpty()) {
            plan.effect(Hostlist.fold(gpuNodes)
                    + " will take no new jobs for the length of the change. If it fails, it is rolled back.");
        }
    }

    private void validate(List<String> nodes, boolean restart, List<String> restarted, boolean drains) {
        Function<String, ConfigSet> before = now.filesByNode();
        Function<String, ConfigSet> after = draft.after().filesByNode();
        List<Step> checks = new ArrayList<>();
        nodes.stream()
                .collect(groupingBy(
                        node -> List.of(before.apply(node), after.apply(node)), LinkedHashMap::new, toList()))
                .forEach((pair, alike) -> checks.add(new ConfigChecks.TrySlurmd(
                        alike,
                        pair.get(0) == now.main() ? now.hosts().get(0).name() : alike.get(0),
                        FileChange.between(pair.get(0), pair.get(1)))));
        checks.add(new ConfigChecks.TrySlurmctld(
                now.hosts().get(0).name(),
                FileChange.between(now.main(), draft.after().main())));
        if (drains) {
            targets(true)
                    .forEach((target, hosts) -> checks.add(new ConfigChecks.RequireWritable(hosts, target.path())));
        }
        if (restart) {
            checks.add(new ConfigChecks.RequireRestartable(now.controllers(), "slurmctld"));
        }
        if (!restarted.isEmpty()) {
            checks.add(new ConfigChecks.RequireRestartable(restarted, "slurmd"));
        }
        plan.stage("Validate", checks);
    }

    /** Each changed file with the hosts that it is written on, or with those that only see it through a shared folder. */
    private Map<Target, List<String>> targets(boolean written) {
        Map<Target, List<String>> targets = new LinkedHashMap<>();
        changes.forEach((own, hosts) -> hosts.forEach(host -> own.stream()
                .filter(change -> host.keeps(change.name())
                        && host.writerOf(change.name()).equals(host.name()) == written)
                .forEach(change -> targets.computeIfAbsent(
                                new Target(host.files().path(change.name()), change), key -> new ArrayList<>())
                        .add(host.name()))));
        return targets;
    }

    private List<ConfigChecks.RequireUnchanged> unchanged() {
        Map<ConfigChecks.RequireUnchanged, List<String>> alike = new LinkedHashMap<>();
        Map<ConfigSet, Map<String, String>> hashes = new HashMap<>();
        for (Deployment.Host host : draft.after().hosts()) {
            if (!host.stamps().isEmpty() && !host.writers().containsKey(".")) {
                Map<String, String> fingerprints = new TreeMap<>();
                host.stamps().forEach((name, stamp) -> fingerprints.put(name, stamp.fingerprint()));
                fingerprints.keySet().removeAll(Set.of(ConfigSet.GRES, ConfigSet.CGROUP, ConfigSet.HELPERS));
                fingerprints.putAll(hashes.computeIfAbsent(host.files(), RolloutPlanner::hashesOf));
                alike.computeIfAbsent(
                                new ConfigChecks.RequireUnchanged(
                                        List.of(), host.files().folder(), fingerprints),
                                key -> new ArrayList<>())
                        .add(host.name());
            }
        }
        return alike.entrySet().stream()
                .map(group -> new ConfigChecks.RequireUnchanged(
                        group.getValue(),
                        group.getKey().folder(),
                        group.getKey().fingerprints()))
                .toList();
    }

    private static Map<String, String> hashesOf(ConfigSet files) {
        return files.files().stream()
                .filter(file -> !ConfigSet.SCRIPTS.containsValue(file.name()))
                .collect(toMap(ConfigFile::name, ConfigFile::hash));
    }

    private void write() {
        Map<Target, List<String>> writers = targets(true);
        Map<Target, List<String>> sharers = targets(false);
        if (writers.keySet().stream()
                .anyMatch(one -> writers.keySet().stream()
                        .anyMatch(other -> one.path().equals(other.path()) && !one.equals(other)))) {
            plan.effect("The hosts' copies differ, so each is edited as it stands.");
        }
        plan.stage(
                "Write",
                writers.entrySet().stream()
                        .map(write -> new WriteFile(
                                write.getValue(),
                                write.getKey().path(),
                                write.getKey().change(),
                                false))
                        .toList());
        plan.stage(
                "See the files arrive",
                sharers.entrySet().stream()
                        .map(share -> new ConfigChecks.ConfirmFile(
                                share.getValue(),
                                share.getKey().path(),
                                share.getKey().change().before(),
                                share.getKey().change().after(),
                                false))
                        .toList());
    }

    private static List<RequireRegistered.Expected> expected(Deployment files, List<String> nodes) {
        Map<String, NodeConfig> configs = files.nodes();
        List<String> gresTypes = files.main().gresTypes();
        Map<RequireRegistered.Expected, List<String>> alike = nodes.stream()
                .filter(configs::containsKey)
                .collect(groupingBy(
                        name -> {
                            NodeConfig config = requireNonNull(configs.get(name));
                            return new RequireRegistered.Expected(
                                    List.of(),
                                    config.gres().stream()
                                            .filter(item -> gresTypes.contains(item.name()))
                                            .map(GresItem::toString)
                                            .collect(joining(",")),
                                    !config.autoDetect().isEmpty(),
                                    config.features());
                        },
                        LinkedHashMap::new,
                        toList()));
        return alike.entrySet().stream()
                .map(group -> new RequireRegistered.Expected(
                        group.getValue(),
                        group.getKey().gres(),
                        group.getKey().detected(),
                        group.getKey().features()))
                .toList();
    }

    private static List<String> names(Stream<Node> nodes) {
        return nodes.map(Node::name).toList();
    }
}
