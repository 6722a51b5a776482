package gresdeck.model.plan;

import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Assertions;

/** For planners that must need nothing but the reading of the cluster. */
public record ClusterOnlyFacts(Cluster cluster) implements Facts {
    @Override
    public <T> Answer<T> get(Query<T> query) {
        return Assertions.fail("asked for " + query.file());
    }

    @Override
    public Deployment files() {
        return Assertions.fail("asked for config files");
    }

    @Override
    public Map<String, NodeScan> scans(List<Node> nodes) {
        throw new BadInputException("There are no cards to ask.");
    }

    @Override
    public JournalView history() {
        return Assertions.fail("asked for the journal");
    }

    @Override
    public WantedSettings wanted() {
        return Assertions.fail("asked for the wanted settings");
    }

    @Override
    public Optional<StoppedController> stoppedController(List<String> nodes) {
        return Optional.empty();
    }

    @Override
    public Optional<String> signature() {
        return Optional.empty();
    }

    @Override
    public Answer<String> ask(String node, Function<GpuTools, Command> command) {
        return Answer.unknown("There are no nodes.");
    }
}
