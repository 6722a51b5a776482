package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Survey;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.ExplainedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Answers a planner's questions from an open cluster.
 *
 * @param fresh whether every query is asked anew
 * @param reusable which earlier scans may stand in for new ones
 */
record SessionFacts(
        Session session,
        Cluster cluster,
        boolean fresh,
        Predicate<NodeScan> reusable,
        Supplier<WantedSettings> settings)
        implements Facts {
    @Override
    public <T> Answer<T> get(Query<T> query) {
        return session.reader().get(query, fresh);
    }

    @Override
    public SchedulerFacts scheduler() {
        return session.scheduler();
    }

    @Override
    public Answer<String> actor(String program, List<String> arguments) {
        return session.commands()
                .map(runner -> runner.actor(program, arguments))
                .orElse(Answer.of("root"));
    }

    @Override
    public Optional<UserRights> rightsWithoutSudo() {
        return session.profile().rights().sudo()
                ? Optional.empty()
                : actor("scontrol", List.of())
                        .value()
                        .flatMap(user ->
                                UserRights.of(user, cluster.config(), this).value());
    }

    @Override
    public Map<String, NodeConfig> nodeConfigs() {
        return session.config().whatIf(cluster).configs();
    }

    @Override
    public Deployment files() {
        return deployer() == Deployer.GRESDECK
                        || session.profile().site().configFolder().isEmpty()
                ? deployed(Survey.USUAL)
                : session.config().deployment(cluster, true);
    }

    @Override
    public Deployment deployed(Survey survey) {
        return session.config().deployed(cluster, survey, fresh);
    }

    @Override
    public Deployer deployer() {
        return session.config().deployer();
    }

    @Override
    public Map<String, NodeScan> scans(List<Node> nodes) {
        Map<String, NodeScan> scans = new HashMap<>();
        nodes.forEach(node ->
                session.gpus().latest(node.name()).filter(reusable).ifPresent(scan -> scans.put(node.name(), scan)));
        scans.putAll(session.gpus()
                .examine(
                        cluster,
                        nodes.stream()
                                .filter(node -> !scans.containsKey(node.name()))
                                .toList()));
        return scans;
    }

    @Override
    public JournalView history() {
        return session.changes().history();
    }

    @Override
    public JournalView recentHistory() {
        return session.changes().recent();
    }

    @Override
    public WantedSettings wanted() {
        return settings.get();
    }

    @Override
    public Optional<StoppedController> stoppedController(List<String> nodes) {
        if (!cluster.nodes().isEmpty()
                || cluster.config().isKnown()
                || session.source().name().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(session.source()
                .stoppedController(nodes)
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.CONTROLLER, "slurmctld has just been started. Try again.")));
    }

    /** For a shared root login, uses the local user name instead. */
    @Override
    public Optional<String> signature() {
        return Optional.of(session.source())
                .filter(source -> session.profile().rights().signReasons())
                .map(ClusterSource::admin)
                .map(admin -> admin.equals("root") ? System.getProperty("user.name") : admin);
    }

    @Override
    public Answer<String> ask(String node, Function<GpuTools, Command> command) {
        try {
            return session.source()
                    .commandRunner()
                    .map(runner -> Answer.of(runner.output(node, command)))
                    .orElse(Answer.unknown("There are no nodes to ask."));
        } catch (ExplainedException e) {
            return Answer.unknown(e.getMessage());
        }
    }
}
