package gresdeck.app.console;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Stage;
import gresdeck.model.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rereads the cluster immediately before the steps of a run. */
final class RunReadings implements LastCheck {
    private static final Duration SHARED_FOR = Duration.ofSeconds(2);

    /** A stage with more steps than this shares one reading of all nodes, instead of one small reading for each step. */
    private static final int FEW_STEPS = 16;

    private final Session session;
    private final List<Step> steps;
    private volatile Optional<Cluster> earlier;
    private volatile List<Step> done = List.of();
    private volatile int stageSize;
    private @Nullable Cluster shared;
    private Instant sharedAt = Instant.MIN;

    RunReadings(Session session, List<Step> steps, Optional<Cluster> earlier) {
        this.session = session;
        this.steps = steps;
        this.earlier = earlier;
    }

    synchronized void startStage(Stage stage, List<Step> doneSoFar) {
        stageSize = stage.steps().size();
        done = doneSoFar;
        shared = null;
    }

    @Override
    public synchronized Cluster cluster() {
        if (shared == null
                || Duration.between(sharedAt, session.timing().now()).abs().compareTo(SHARED_FOR) > 0) {
            shared = ClusterReader.retrying(session.reader()::read);
            sharedAt = session.timing().now();
            earlier = earlier.isPresent() ? earlier : Optional.of(shared);
        }
        return shared;
    }

    @Override
    public Map<String, Node> nodes(List<String> names) {
        List<Node> nodes = stageSize > FEW_STEPS
                ? names.stream().map(cluster()::node).flatMap(Optional::stream).toList()
                : ClusterReader.retrying(() -> session.source().readNodes(names));
        return nodes.stream().collect(Collectors.toMap(Node::name, node -> node, (first, again) -> first));
    }

    @Override
    public <T> Answer<T> get(Query<T> query) {
        return session.reader().get(query, true);
    }

    @Override
    public Optional<Cluster> earlier() {
        return earlier;
    }

    @Override
    public Optional<NodeScan> scan(String node) {
        return session.gpus().latest(node);
    }

    @Override
    public List<Step> steps() {
        return steps;
    }

    @Override
    public List<Step> done() {
        return done;
    }

    @Override
    public void repeat(Step.Check check) {
        session.source()
                .commandRunner()
                .orElseThrow()
                .operationsOf(check)
                .orElseThrow()
                .forEach(Operation::run);
    }

    @Override
    public void pause(Duration length) {
        session.timing().pause(length);
    }
}
