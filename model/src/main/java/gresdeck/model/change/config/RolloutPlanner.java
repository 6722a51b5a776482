package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Survey;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Drift;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Scenario;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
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
     * @param overrides whether limits may be escaped, and waiting jobs may preempt
     * @param nodes the nodes that the change is about
     */
    record Options(boolean activate, boolean whenIdle, boolean overrides, List<String> nodes, Earlier earlier) {}

    /**
     * What an earlier attempt has left.
     *
     * @param returns where the nodes that it drained should end up
     * @param unverified the new nodes that it has not returned to service
     * @param drained the nodes that still have its drain
     * @param reasons why the nodes that it has retired were out of service before
     */
    record Earlier(
            Map<Node, ServiceState> returns,
            List<Difference> differences,
            List<String> unverified,
            Set<String> drained,
            Map<String, String> reasons) {
        static final Earlier NOTHING = new Earlier(Map.of(), List.of(), List.of(), Set.of(), Map.of());
    }

    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final Draft draft;
    private final Deployment now;
    private final Options options;
    private final RolloutScope scope;
    private final RolloutRisks risks;

    RolloutPlanner(PlanBuilder plan, Facts facts, Draft draft, Options options) {
        this.plan = plan;
        this.facts = facts;
        this.draft = draft;
        this.options = options;
        cluster = facts.cluster();
        now = draft.before();
        scope = new RolloutScope(
                cluster,
                draft,
                options.earlier().differences(),
                options.earlier().unverified());
        risks = new RolloutRisks(plan, cluster, draft, scope);
    }

    void plan() {
        RolloutFiles files = new RolloutFiles(draft);
        draft.edits(ConfigEdit.AdoptAll.class).stream()
                .filter(edit -> !edit.leftOut().isEmpty())
                .forEach(
                        edit -> plan.warn(
                                ConcernKind.CONFIG,
                                "The folder's " + Words.printable(String.join(", ", edit.leftOut()))
                                        + " differs from the deployed one, and is not rolled out. Copy your own scripts to the hosts yourself."));
        if (!now.isLive() || !options.activate()) {
            onlyWrite(files);
        } else if (!files.isEmpty()
                || !scope.differences.isEmpty()
                || !scope.gpuNodes.isEmpty()
                || !scope.joining.isEmpty()
                || reactivates()) {
            goLive(draft.withNewHosts(newHosts()));
        } else {
            drainAndCheck();
            deleteDynamicNodes();
            ServiceStatePlanner.move(plan, facts, options.earlier().returns());
        }
    }

    /** Whether the daemons must read files that no step changes. */
    private boolean reactivates() {
        return !draft.edits(ConfigEdit.Adopt.class).isEmpty()
                || (draft.adoptsAll()
                        && Drift.find(cluster, now).stream()
                                .anyMatch(drift -> drift.severity() != Finding.Severity.NOTE));
    }

    private void onlyWrite(RolloutFiles files) {
        if (!files.isEmpty()) {
            risks.ofTheFiles(false);
            plan.blockAll(ConcernKind.JOBS, JobRisks.endedJobs(cluster, draft, scope));
            EscapedLimits.addTo(plan, facts, draft, scope.changedGpus(), options.overrides());
            PartitionQos.addTo(plan, facts, draft);
            files.write(plan);
            JobRisks onceLive = new JobRisks(cluster, draft, scope);
            scope.differences.forEach(one -> plan.row(new Plan.Row(
                    one.sentence(),
                    scope.need(one).describe(),
                    cluster.context().jobsRead()
                            ? onceLive.effectOf(one) + " (when it goes live)"
                            : "none, until it goes live")));
            plan.effect(
                    now.isLive()
                            ? "Nothing is reconfigured: Slurm takes this up at the next reconfigure or restart."
                            : facts.deployer() == Facts.Deployer.GRESDECK
                                    ? "Only the files change. No cluster is touched."
                                    : "Only the checkout changes. Gresdeck neither commits nor pushes. Roll it out with Deploy, or 'gresdeck apply', which says when your tool may deploy.");
            if (!now.isLive()
                    && facts.deployer() != Facts.Deployer.GRESDECK
                    && !scope.drained().isEmpty()) {
                plan.warn(
                        ConcernKind.JOBS,
                        "Deployed before " + Hostlist.fold(scope.drained())
                                + " is drained, this can end the jobs there.");
            }
        }
        ServiceStatePlanner.move(plan, facts, options.earlier().returns());
    }

    /** The hosts that the survey of the running cluster has left out. */
    private List<Deployment.Host> newHosts() {
        Set<String> names = scope.joining.stream()
                .filter(name -> cluster.node(name).filter(Node::isAwake).isEmpty())
                .collect(toCollection(LinkedHashSet::new));
        now.hosts().forEach(host -> names.remove(host.name()));
        if (names.isEmpty()) {
            return List.of();
        }
        Deployment seen = facts.deployed(new Survey(draft.after().main().requestedNames(), List.copyOf(names)));
        NodesByText unreached = new NodesByText();
        names.stream()
                .filter(seen.unreached()::containsKey)
                .forEach(name ->
                        unreached.add(name, requireNonNull(seen.unreached().get(name))));
        unreached
                .sentences()
                .forEach(sentence ->
                        plan.block(ConcernKind.UNREACHABLE, "A new node must be checked and started. " + sentence));
        return seen.hosts().stream()
                .filter(host -> names.contains(host.name()))
                .map(host -> host.files() == seen.main() ? host.with(now.main()) : host)
                .toList();
    }

    private void goLive(Draft withNewHosts) {
        risks.ofGoingLive(options.nodes());
        risks.ofOtherRollouts(Stream.concat(
                        Node.names(options.earlier().returns().keySet()).stream(), options.earlier().drained().stream())
                .collect(toSet()));
        new JobRisks(cluster, draft, scope).addTo(plan);
        EscapedLimits.addTo(plan, facts, draft, scope.changedGpus(), options.overrides());
        PartitionQos.addTo(plan, facts, draft);
        RolloutFiles files = new RolloutFiles(withNewHosts);
        boolean awaitsFiles = facts.deployer() != Facts.Deployer.GRESDECK && !files.isEmpty();
        Set<String> leaving = Set.copyOf(scope.leaving);
        List<String> changed = reachable(
                scope.drained().stream().filter(name -> !leaving.contains(name)).toList());
        List<String> restarted = reachable(scope.restarted());
        NewNodes newNodes =
                new NewNodes(cluster, scope.joining, options.earlier().reasons());

        validate(files, changed, restarted, awaitsFiles);
        drainAndCheck();
        stage(
                "Stop the new nodes' slurmd",
                scope.joining.stream()
                        .filter(name -> cluster.node(name).isEmpty())
                        .toList(),
                nodes -> new SlurmdControl.Stop(nodes, true));
        plan.stage(
                "Delete partitions",
                scope.deletedPartitions().stream().map(DeletePartition::new).toList());
        if (awaitsFiles) {
            plan.stage("Wait for the files", List.of(AwaitFiles.of(now, withNewHosts.after())));
            plan.effect(
                    "Gresdeck writes no file here. It says when to deploy, and activates the files once they have arrived. Your tool need not reconfigure or restart Slurm."
                            + (scope.joining.isEmpty()
                                    ? ""
                                    : " If it does, a new node takes jobs before it is verified."));
        } else {
            files.write(plan);
            plan.stage("Check for other edits", files.unchanged());
        }
        stage(
                "Restart the controller",
                scope.restartsController() ? now.controllers() : List.of(),
                hosts -> new Activation.Restart(hosts, "slurmctld"));
        stage("Restart the nodes", restarted, hosts -> new Activation.Restart(hosts, "slurmd"));
        plan.stage("Reconfigure", List.of(new Activation.Reconfigure()));
        stage("Read back", scope.beyondGpusAndFeatures(), RequireRunning::new);
        newNodes.start(plan);
        confirm(Stream.of(restarted.isEmpty() ? changed : restarted, scope.joining)
                .flatMap(List::stream)
                .toList());
        deleteDynamicNodes();
        stage(
                "Stop the retired nodes' slurmd",
                reachable(scope.leaving).stream()
                        .filter(name -> !scope.deletedDynamicNodes().contains(name))
                        .toList(),
                nodes -> new SlurmdControl.Stop(nodes, false));
        List<Node> returning = Stream.concat(drainedNodes().stream(), options.earlier().returns().keySet().stream())
                .distinct()
                .filter(node -> !leaving.contains(node.name()))
                .toList();
        plan.stage(
                "Return to service",
                ServiceStatePlanner.steps(
                        returning,
                        drainedState(),
                        node -> options.earlier().returns().getOrDefault(node, ServiceState.of(node))));
        newNodes.verifyAndReturn(plan);
        describe(awaitsFiles || files.isEmpty());
    }

    /** A stage with one step for all of the items, and none without any. */
    private <T> void stage(String name, List<T> items, Function<List<T>, Step> step) {
        plan.stage(name, items.isEmpty() ? List.of() : List.of(step.apply(items)));
    }

    private List<String> reachable(List<String> names) {
        return names.stream()
                .filter(name -> cluster.node(name).filter(Node::isAwake).isPresent()
                        && !now.unreached().containsKey(name))
                .toList();
    }

    private List<Node> drainedNodes() {
        return scope.drained().stream()
                .flatMap(name -> cluster.node(name).stream())
                .toList();
    }

    private Function<Node, ServiceState> drainedState() {
        Set<String> whole = Set.copyOf(scope.emptied);
        return node -> node.isOutOfService()
                ? ServiceState.of(node)
                : whole.contains(node.name()) ? RolloutDrain.WHOLE_NODE : RolloutDrain.STATE;
    }

    private void validate(RolloutFiles files, List<String> changed, List<String> restarted, boolean awaitsFiles) {
        List<Step> checks = new ArrayList<>(files.trials(
                Stream.concat(changed.stream(), scope.joining.stream()).toList()));
        checks.addAll(awaitsFiles ? List.of() : files.programChecks(scope, reachable(Node.names(cluster.nodes()))));
        if (!awaitsFiles
                && (!scope.drained().isEmpty() || !scope.deletedPartitions().isEmpty())) {
            checks.addAll(files.writeTests());
        }
        if (scope.restartsController()) {
            checks.add(new ConfigChecks.RequireRestartable(now.controllers(), "slurmctld"));
        }
        List<String> started =
                Stream.concat(restarted.stream(), scope.joining.stream()).toList();
        if (!started.isEmpty()) {
            checks.add(new ConfigChecks.RequireRestartable(started, "slurmd"));
        }
        plan.stage("Validate", checks);
    }

    private void drainAndCheck() {
        risks.ofJobsOnTheNodes(options.whenIdle());
        plan.stage("Keep new jobs off", ServiceStatePlanner.steps(drainedNodes(), ServiceState::of, drainedState()));
        List<String> gpuNodes = scope.gpuNodes.stream()
                .filter(name -> cluster.node(name).isPresent())
                .toList();
        List<Step> checks = new ArrayList<>();
        if (!gpuNodes.isEmpty()) {
            checks.add(new RequireGpusIdle(gpuNodes, options.whenIdle()));
        }
        if (!scope.emptied.isEmpty()) {
            Map<String, String> reasons = cluster.require(scope.leaving).stream()
                    .filter(node -> node.isOutOfService() && !RolloutDrain.is(ServiceState.of(node)))
                    .collect(toMap(
                            Node::name, node -> ServiceState.of(node).reason(), (first, again) -> first, TreeMap::new));
            checks.add(new RequireNodesIdle(scope.emptied, scope.leaving, options.whenIdle(), reasons));
        }
        plan.stage("Check for jobs", checks);
    }

    /** Its slurmd would register the node again. */
    private void deleteDynamicNodes() {
        List<String> nodes = scope.deletedDynamicNodes();
        if (!nodes.isEmpty()) {
            plan.blockAll(ConcernKind.JOBS, JobRisks.endedJobs(cluster, draft, scope));
        }
        stage("Stop the dynamic nodes' slurmd", reachable(nodes), hosts -> new SlurmdControl.Stop(hosts, false));
        stage("Delete the dynamic nodes", nodes, DeleteNodes::new);
    }

    private void confirm(List<String> registering) {
        List<String> concerned = Stream.of(
                        options.nodes(),
                        scope.changedGpus(),
                        scope.joining,
                        scope.nodes(one -> one.is(Difference.Subject.NODE, "Features")))
                .flatMap(List::stream)
                .distinct()
                .toList();
        List<String> invalid = Stream.concat(
                        cluster.nodes().stream()
                                .filter(node -> node.state().has(NodeFlag.INVALID_REG))
                                .map(Node::name),
                        aheadOfTheirFiles().stream())
                .distinct()
                .toList();
        // An invalid node must become valid only if the change is to its hardware.
        Set<String> redefined = Stream.of(
                        scope.changedGpus(),
                        scope.joining,
                        scope.nodes(one -> !one.is(Difference.Subject.NODE, "Features", "Weight")))
                .flatMap(List::stream)
                .collect(toSet());
        Set<String> excused = Set.copyOf(invalid);
        List<String> mustRegister = Stream.concat(
                        registering.stream().filter(name -> redefined.contains(name) || !excused.contains(name)),
                        reachable(scope.changedGpus()).stream().filter(excused::contains))
                .distinct()
                .toList();
        plan.stage(
                "Confirm",
                List.of(new RequireRegistered(
                        expected(now, concerned),
                        expected(draft.after(), concerned),
                        scope.changedGpus(),
                        mustRegister,
                        invalid)));
    }

    /** The nodes whose cards another procedure may have changed, and whose config it has yet to roll out. */
    private List<String> aheadOfTheirFiles() {
        Set<String> own = Set.copyOf(scope.changedGpus());
        List<String> nodes = facts.recentHistory().openProcedures().stream()
                .flatMap(entry -> entry.procedure().stream())
                .flatMap(procedure -> procedure.aheadOfTheirFiles().stream())
                .filter(name -> !own.contains(name))
                .toList();
        if (!nodes.isEmpty()) {
            plan.effect(Hostlist.fold(nodes)
                    + " may register invalid, and stay so until the MIG change there has rolled out its config.");
        }
        return nodes;
    }

    private void describe(boolean writesNothing) {
        if (!writesNothing) {
            plan.effect("How the nodes get the files: " + now.distribution()
                    + ". The ten newest backups of each file are kept.");
        }
        boolean onlyRetypes =
                scope.beyondGpusAndFeatures().stream().allMatch(one -> one.subject() == Difference.Subject.SETTING);
        Scenario edited = new Scenario(Set.of(), Set.of(), Optional.of(draft), Map.of(), List.of());
        Impact.describe(
                        plan,
                        Scenario.AS_IT_IS.pool(cluster, now.nodes()),
                        edited.pool(cluster, now.nodes()),
                        onlyRetypes ? "will no longer match requests for that type" : "will no longer be offered",
                        Impact.briefOutage(cluster, drainedNodes()),
                        facts::scheduler,
                        edited)
                .ifPresent(queue -> Impact.guardPreemption(plan, queue.before(), queue.after(), options.overrides()));
        Set<String> leaving = Set.copyOf(scope.leaving);
        List<String> paused =
                scope.drained().stream().filter(name -> !leaving.contains(name)).toList();
        if (!paused.isEmpty()) {
            plan.effect(Hostlist.fold(paused) + " will take no new jobs for the length of the change."
                    + (writesNothing && draft.adoptsAll() ? "" : " If it fails, it is rolled back."));
        }
        if (!scope.leaving.isEmpty()) {
            plan.effect("slurmd stays installed and enabled on " + Hostlist.fold(scope.leaving) + ".");
        }
    }

    private static List<RequireRegistered.Expected> expected(Deployment files, List<String> nodes) {
        Map<String, NodeConfig> configs = files.nodes();
        List<String> gresTypes = files.main().gresTypes();
        Map<NodeConfig, RequireRegistered.Expected> known = new HashMap<>();
        Function<NodeConfig, RequireRegistered.Expected> expect = config -> new RequireRegistered.Expected(
                List.of(),
                config.gres().stream()
                        .filter(item -> gresTypes.contains(item.name()))
                        .map(GresItem::toString)
                        .collect(joining(",")),
                !config.autoDetect().isEmpty(),
                config.features());
        Map<RequireRegistered.Expected, List<String>> alike = nodes.stream()
                .filter(configs::containsKey)
                .collect(groupingBy(
                        name -> known.computeIfAbsent(requireNonNull(configs.get(name)), expect),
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
}
