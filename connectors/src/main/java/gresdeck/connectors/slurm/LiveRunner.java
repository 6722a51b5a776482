package gresdeck.connectors.slurm;

import gresdeck.connectors.config.DaemonOperations;
import gresdeck.connectors.config.FileOperations;
import gresdeck.connectors.config.StagedChecks;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.fact.Answer;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import net.schmizz.sshj.Config;

/** Runs the operations of steps on a running Slurm, and reads their results on its hosts. */
final class LiveRunner implements CommandRunner, Operations, Operations.Config, ReadBack.Hosts {
    private final SlurmSite site;
    private final FileOperations files;
    private final DaemonOperations daemons;
    private final Runnable askController;

    /** {@code askController} throws while slurmctld does not answer. */
    LiveRunner(SlurmSite site, String restartCommand, Runnable askController) {
        this.site = site;
        this.askController = askController;
        files = new FileOperations(site.hosts);
        daemons = new DaemonOperations(site.hosts, restartCommand);
    }

    @Override
    public Optional<List<Operation>> operationsOf(Step step) {
        return Optional.of(step.operations(this));
    }

    @Override
    public Optional<ReadBack.Hosts> hosts() {
        return Optional.of(this);
    }

    /** Drains a node that does not exist: slurmctld checks the sender's rights before it looks for the node. */
    @Override
    public String checkRights() {
        Command drain = site.tools()
                .scontrol(
                        "update", "NodeName=gresdeck-test-" + UUID.randomUUID() + "-none", "State=DRAIN", "Reason=test")
                .asRoot();
        site.tools().run(drain, refusal -> refusal.errorSummary().contains("Invalid node name"));
        return site.hosts.head().usesSudo()
                ? "sudo allows scontrol update"
                : site.tools().user() + " may change nodes";
    }

    @Override
    public Answer<String> actor(String program, List<String> arguments) {
        Shell head = site.hosts.head();
        if (!head.usesSudo()) {
            return Answer.of(site.tools().user());
        }
        Command command = site.tools().command(program, arguments);
        return head.sudoAllows(command)
                ? Answer.of("root")
                : Answer.unknown(
                        "sudo on " + head.host() + " does not let "
                                + site.tools().user() + " run "
                                + command.words().get(0)
                                + ". Have a rule for it added to sudoers, or connect without sudo as a user whom Slurm gives the right.");
    }

    @Override
    public Operation slurm(String program, List<String> arguments) {
        Command command = site.tools().command(program, arguments).asRoot();
        return Operation.of(
                site.hosts.display(List.of(command)), () -> site.tools().run(command));
    }

    @Override
    public Operation onNode(String node, Command command, Map<Integer, String> statusMessages) {
        return Operation.of(List.of("[" + node + "] " + site.hosts.head().display(command)), () -> {
            Shell shell = site.hosts.on(node);
            Output output = shell.run(command);
            if (!output.ok()) {
                boolean denied =
                        output.errorSummary().matches("(?i).*(permission|not permitted).*") && !shell.usesSudo();
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        statusMessages.getOrDefault(
                                output.status(),
                                denied
                                        ? "This needs root on the node. Turn on sudo (--sudo)."
                                        : output.errorSummary().replaceFirst("\\.?$", ".")));
            }
        });
    }

    @Override
    public GpuTools toolsOn(String node) {
        return site.gpus.toolsOn(node);
    }

    @Override
    public Config config() {
        return this;
    }

    @Override
    public Operation write(FileEdit edit) {
        return files.write(edit);
    }

    @Override
    public Operation testWrite(List<String> hosts, String path) {
        return files.testWrite(hosts, path);
    }

    @Override
    public Operation awaitFile(List<String> hosts, String path, String oldHash, String newHash, boolean anyContent) {
        return files.await(hosts, path, oldHash, newHash, anyContent);
    }

    @Override
    public Operation compareFiles(List<String> hosts, String folder, Map<String, String> fingerprints) {
        return files.compare(hosts, folder, fingerprints);
    }

    @Override
    public Operation trySlurmd(List<String> nodes, String filesFrom, List<FileChange> changes) {
        return stagedChecks().trySlurmd(nodes, filesFrom, changes);
    }

    @Override
    public Operation trySlurmctld(String host, List<FileChange> changes) {
        return stagedChecks().trySlurmctld(host, changes);
    }

    private StagedChecks stagedChecks() {
        return new StagedChecks(site.hosts, site.lastKnown(), site.tools().folder());
    }

    @Override
    public Operation restart(List<String> hosts, String daemon) {
        Operation restart = daemons.restart(hosts, daemon);
        return !daemon.equals("slurmctld")
                ? restart
                : Operation.of(restart.commands(), () -> {
                    restart.run();
                    site.probe().awaitStart(hosts.get(0), askController);
                });
    }

    @Override
    public Operation testRestart(List<String> hosts, String daemon) {
        return daemons.testRestart(hosts, daemon);
    }

    @Override
    public Operation stopSlurmd(List<String> hosts, boolean required) {
        return daemons.stopSlurmd(hosts, required);
    }

    @Override
    public Operation testPrograms(List<String> hosts, List<String> programs) {
        return daemons.testPrograms(hosts, programs);
    }

    @Override
    public Map<String, Optional<ConfigFile>> files(FileEdit edit) {
        return files.read(edit);
    }

    @Override
    public String output(String node, Function<GpuTools, Command> command) {
        return site.hosts.on(node).require(command.apply(toolsOn(node))).text();
    }

    @Override
    public List<MpsSettings> mpsDaemons(String node) {
        return site.gpus.mpsDaemons(site.lastKnown().config(), node);
    }
}
