package gresdeck.app.console;

import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Rivals;
import gresdeck.model.plan.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the cluster again immediately before a step that can hurt, since others change it while a plan runs. */
final class LastCheck {
    /** GPU steps run by the hundred, so they share a reading that is at most this old. */
    private static final Duration SHARED_READING = Duration.ofSeconds(2);

    private final ClusterSource source;
    private final Supplier<Cluster> reader;
    private final Function<String, Optional<NodeScan>> scans;
    private final List<String> ownNodes;
    private Optional<Cluster> earlier;
    private @Nullable Cluster shared;
    private long sharedAt;

    /** The earlier reading is the plan's, and is empty if slurmctld was not running then. */
    LastCheck(
            ClusterSource source,
            Supplier<Cluster> reader,
            Function<String, Optional<NodeScan>> scans,
            Plan plan,
            Optional<Cluster> earlier) {
        this.source = source;
        this.reader = reader;
        this.scans = scans;
        this.earlier = earlier;
        ownNodes = plan.steps().stream()
                .filter(Step.RequireRegistered.class::isInstance)
                .flatMap(step -> ((Step.RequireRegistered) step).after().stream())
                .flatMap(expected -> expected.nodes().stream())
                .toList();
    }

    /** The last reading from before any slurmd was restarted. */
    Cluster earlier() {
        return earlier.orElseGet(Cluster::unknown);
    }

    /** Throws if nothing of the stage may be sent. Otherwise returns what is left of each step. */
    Function<Step, Rivals.Rest> before(List<Step> stage, List<Step> done) {
        Step first = stage.get(0);
        Actuator actuator = source.actuator().orElseThrow();
        actuator.prepare(first);
        boolean activates = first instanceof Step.Restart || first instanceof Step.Reconfigure;
        if (activates) {
            done.stream().filter(Step.RequireUnchanged.class::isInstance).forEach(actuator::perform);
        }
        boolean startsController = earlier.isEmpty()
                && first instanceof Step.Restart restart
                && restart.daemon().equals("slurmctld");
        boolean dependsOnChecks = done.stream()
                .anyMatch(step -> first instanceof Step.WriteFile
                        ? step instanceof Step.RequireGpusIdle
                        : first instanceof Step.SetStanding && step instanceof Step.RequireEmpty);
        if ((activates && !startsController) || dependsOnChecks) {
            requireSafe(retrying(reader), done, activates);
        }
        List<String> names = stage.stream()
                .flatMap(step -> step instanceof Step.SetStanding move
                        ? move.nodes().stream()
                        : step instanceof Step.SetFeatures change ? change.nodes().stream() : Stream.<String>empty())
                .toList();
        Map<String, Node> nodes = names.isEmpty()
                ? Map.of()
                : retrying(() -> source.readNodes(names)).stream()
                        .collect(toMap(Node::name, node -> node, (a, b) -> a));
        return step -> Rivals.rest(step, name -> Optional.ofNullable(nodes.get(name)));
    }

    private void requireSafe(Cluster now, List<Step> done, boolean activates) {
        earlier = earlier.or(() -> Optional.of(now));
        // After the controller's restart, the differences from the earlier reading are this plan's own.
        boolean isFirstActivation = activates && done.stream().noneMatch(Step.Restart.class::isInstance);
        Stream.concat(
                        done.stream().map(check -> Rivals.broken(check, now)),
                        Stream.of(
                                isFirstActivation
                                        ? Rivals.lostByReconfigure(now, earlier(), ownNodes)
                                        : Optional.<String>empty()))
                .flatMap(Optional::stream)
                .findFirst()
                .ifPresent(objection -> {
                    throw new ClusterException(ClusterException.Kind.COMMAND, objection);
                });
    }

    Rivals.Rest before(Step.OnGpus step) {
        Optional<String> objection = scans.apply(step.order(false).node())
                .filter(scan -> step.alters() && !step.order(false).equals(step.order(true)))
                .flatMap(scan -> Rivals.newJobs(step, scan, sharedReading(), earlier()));
        return new Rivals.Rest(objection.isEmpty() ? Optional.of(step) : Optional.empty(), objection.orElse(""));
    }

    private synchronized Cluster sharedReading() {
        if (shared == null || System.nanoTime() - sharedAt > SHARED_READING.toNanos()) {
            shared = retrying(reader);
            sharedAt = System.nanoTime();
        }
        return shared;
    }

    /** A connection that has dropped may not be known to be dead until a read has tried it. */
    static <T> T retrying(Supplier<T> read) {
        try {
            return read.get();
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.NETWORK) {
                throw e;
            }
            return read.get();
        }
    }
}
