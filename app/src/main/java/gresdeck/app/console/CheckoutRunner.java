package gresdeck.app.console;

import gresdeck.connectors.snapshot.LocalConfig;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.Deployment;
import gresdeck.model.fact.Answer;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Writes a local checkout's files on this machine, and leaves every other step to the cluster. */
record CheckoutRunner(CommandRunner cluster, LocalConfig checkout) implements CommandRunner, ReadBack.Hosts {
    static boolean isLocal(FileEdit edit) {
        return edit.hosts().equals(List.of(Deployment.LOCAL));
    }

    @Override
    public Optional<List<Operation>> operationsOf(Step step) {
        return (step.fileEdit().filter(CheckoutRunner::isLocal).isPresent() ? checkout : cluster).operationsOf(step);
    }

    @Override
    public Optional<ReadBack.Hosts> hosts() {
        return cluster.hosts().map(unused -> this);
    }

    @Override
    public Answer<String> actor(String program, List<String> arguments) {
        return cluster.actor(program, arguments);
    }

    @Override
    public String checkRights() {
        return cluster.checkRights();
    }

    @Override
    public Map<String, Optional<ConfigFile>> files(FileEdit edit) {
        return (isLocal(edit) ? checkout : cluster.hosts().orElseThrow()).files(edit);
    }

    @Override
    public String output(String node, Function<GpuTools, Command> command) {
        return cluster.output(node, command);
    }

    @Override
    public List<MpsSettings> mpsDaemons(String node) {
        return cluster.hosts().orElseThrow().mpsDaemons(node);
    }
}
