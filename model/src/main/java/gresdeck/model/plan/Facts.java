package gresdeck.model.plan;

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
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.setting.WantedSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What a planner can ask. All but the cluster is read on demand. A run never uses a cached answer. */
public interface Facts extends Query.Source {
    /** Without nodes if slurmctld is stopped. */
    Cluster cluster();

    /** The user that Slurm takes this command to come from. Unknown, with the cause, if sudo would refuse it. */
    default Answer<String> actor(String program, List<String> arguments) {
        return Answer.of("root");
    }

    /** The rights that changes run with. Empty with sudo, and where they cannot be read. */
    default Optional<UserRights> rightsWithoutSudo() {
        return Optional.empty();
    }

    /** The nodes' Cores, Links and sharing flags, for estimates. Empty if the files cannot be read. */
    default Map<String, NodeConfig> nodeConfigs() {
        return Map.of();
    }

    /** For estimates only, so it may be a few minutes old even in a run. */
    default SchedulerFacts scheduler() {
        return SchedulerFacts.UNREAD;
    }

    /** The config files that edits go to: the profile's checkout, or else the deployed ones. */
    Deployment files();

    /** The config files of the controller and of every node that is awake. */
    default Deployment deployed(Survey survey) {
        return files();
    }

    default Deployer deployer() {
        return Deployer.GRESDECK;
    }

    /** Who puts config files on the hosts. */
    enum Deployer {
        GRESDECK,
        /** The site's own tool does, from a local checkout that Gresdeck may edit. */
        SITE_FROM_CHECKOUT,
        SITE
    }

    Map<String, NodeScan> scans(List<Node> nodes);

    WantedSettings wanted();

    /** The output of a command that only reads. */
    Answer<String> ask(String node, Function<GpuTools, Command> command);

    /** This admin's earlier changes to the cluster. */
    JournalView history();

    /** It has all that is open, and may lack older entries. */
    default JournalView recentHistory() {
        return history();
    }

    /** Present if there is no reading because slurmctld is stopped. The nodes are checked for job steps. */
    Optional<StoppedController> stoppedController(List<String> nodes);

    /** The admin's name, if the profile adds it to drain reasons. */
    Optional<String> signature();
}
