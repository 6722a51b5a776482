package gresdeck.app.console;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.accounting.SupposedLimit;
import gresdeck.model.change.job.JobSelector;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.fact.Answer;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Schedule;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A cluster reading plus the config and facts that a prediction needs. The login is empty for saved output. */
public record WhatIf(
        Cluster cluster,
        Map<String, NodeConfig> configs,
        boolean constrainsDevices,
        SchedulerFacts facts,
        String login,
        List<String> notes,
        Function<String, Answer<List<String>>> groupsOf) {
    static WhatIf of(
            Cluster cluster,
            SchedulerFacts facts,
            String login,
            Supplier<Deployment> files,
            Function<String, Answer<List<String>>> groupsOf) {
        List<String> notes = cluster.notes().stream()
                .filter(Cluster.UNREADABLE_TIMES::equals)
                .toList();
        try {
            Deployment found = files.get();
            return new WhatIf(cluster, found.nodes(), found.main().constrainsDevices(), facts, login, notes, groupsOf);
        } catch (ExplainedException e) {
            return new WhatIf(
                    cluster,
                    Map.of(),
                    false,
                    facts,
                    login,
                    Stream.concat(
                                    notes.stream(),
                                    Stream.of("Cores, Links and sharing flags are guessed, as gres.conf could"
                                            + " not be read. " + e.getMessage()))
                            .toList(),
                    groupsOf);
        }
    }

    public WhatIf at(Cluster later) {
        return new WhatIf(later, configs, constrainsDevices, facts, login, notes, groupsOf);
    }

    /** Whether the order of its GPUs can matter to a placement. */
    public static boolean hasRoom(Node node) {
        return node.gpus().size() > 1
                && node.state().takesJobs()
                && node.count(Gpu.Use.WHOLE) < node.gpus().size();
    }

    /** A note if some of the nodes use AutoDetect and have not been read. */
    public List<String> unorderedAmong(Collection<Node> nodes) {
        List<String> unread = nodes.stream()
                .filter(node -> node.gpus().size() > 1
                        && !node.gres().table().isDetected()
                        && configs.containsKey(node.name())
                        && !configs.get(node.name()).knowsOrder())
                .map(Node::name)
                .toList();
        return unread.isEmpty()
                ? List.of()
                : List.of(
                        "The order, Cores and Links of the GPUs of " + Words.shortened(Hostlist.fold(unread), 120)
                                + " are guessed, as only the node can tell them under AutoDetect. The IDX may differ, and so may the outcome of a request that binds cores to GPUs.");
    }

    public Pool pool(Scenario scenario) {
        return scenario.pool(cluster, configs).with(scenario.facts(facts, cluster.config()));
    }

    /** The distinct nodes on which the forecasts allocate GPUs. */
    public List<Node> gpuNodesOf(List<Forecast> forecasts) {
        return cluster.require(forecasts.stream()
                .flatMap(forecast -> forecast.placement().allocations().stream())
                .filter(on -> !on.claims().isEmpty())
                .map(Allocation::node)
                .filter(name -> cluster.node(name).isPresent())
                .toList());
    }

    /** As with scancel, the id of an array or a heterogeneous job names all of it. */
    private Stream<Job> jobsNamed(JobSelector selector) {
        List<Job> jobs = selector.require(cluster);
        jobs.stream().filter(selector::splits).findFirst().ifPresent(job -> {
            throw new BadInputException("The waiting tasks " + job.label()
                    + " can only be supposed to end together, and " + selector + " names some of them.");
        });
        return jobs.stream();
    }

    public WhatIf with(SchedulerFacts newer) {
        return new WhatIf(cluster, configs, constrainsDevices, newer, login, notes, groupsOf);
    }

    /** Where accounts are enforced and the request names no user, it is the login's, as with sbatch. */
    public Request ofLogin(Request request) {
        boolean hasAssociation = facts.accounting().value().stream()
                .flatMap(known -> known.associations().stream())
                .anyMatch(one -> !login.isEmpty() && one.user().equals(login));
        return withGroups(hasAssociation && !request.has("uid") ? request.with("uid", login) : request);
    }

    private Request withGroups(Request request) {
        boolean matter = cluster.context().partitions().stream()
                .anyMatch(partition -> !partition.setting("AllowGroups").matches("|ALL"));
        return !matter || request.user().isEmpty()
                ? request
                : groupsOf.apply(request.user())
                        .value()
                        .map(groups -> request.with(Request.GROUPS, String.join(",", groups)))
                        .orElse(request);
    }

    /** The supposition that the words of a form or a command line make. */
    public Scenario scenario(
            String drained, List<String> ended, List<String> more, List<String> limits, Optional<Draft> edits) {
        return new Scenario(
                Set.copyOf(Hostlist.expand(drained)),
                Words.nonEmpty(String.join(",", ended)).stream()
                        .flatMap(text -> JobSelector.parse(text).stream())
                        .flatMap(this::jobsNamed)
                        .map(Job::id)
                        .collect(toSet()),
                edits,
                Scenario.parseMore(more),
                limits.stream().map(SupposedLimit::parse).toList());
    }

    public Schedule schedule(Scenario scenario) {
        return Schedule.of(pool(scenario));
    }
}
