package gresdeck.app.cli;

import static gresdeck.app.cli.Subcommand.orNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints the GPU readings of nodes. */
final class GpuListing {
    private record MpsJson(
            int threads,
            @Nullable String memory,
            boolean multiUser,
            String pipeDirectory,
            String logDirectory,
            List<Integer> gpus,
            int servers,
            int clients) {}

    private record ProcessJson(
            long pid,
            String name,
            long memoryMiB,
            @Nullable String user,
            @Nullable String job) {}

    private record GpuJson(
            int index,
            String file,
            String uuid,
            @Nullable String vendor,
            @Nullable Integer vendorIndex,
            @Nullable String name,
            @Nullable String computeMode,
            @Nullable Boolean persistenceOff,
            Map<String, Double> readings,
            @Nullable MpsJson mps,
            List<ProcessJson> processes,
            List<String> unmet,
            @Nullable String problem) {}

    private record NodeJson(String name, @Nullable String problem, List<GpuJson> gpus) {}

    private final Subcommand command;

    GpuListing(Subcommand command) {
        this.command = command;
    }

    /** Empty {@code names} means all powered-up nodes; empty {@code gpus} means all GPUs. */
    int print(List<String> names, List<Integer> gpus, boolean json, boolean onlyMps) {
        try (Session session = command.cli().open()) {
            Cluster cluster = session.reader().read();
            Map<String, List<GpuOrder>> wanted = session.wanted().read().byNode();
            List<Node> nodes = names.isEmpty()
                    ? cluster.nodes().stream().filter(GpuWatch::isReadable).toList()
                    : cluster.require(names);
            List<NodeJson> found = session.gpus().examine(cluster, nodes).values().stream()
                    .map(scan -> new NodeJson(
                            scan.node(),
                            orNull(scan.problem()),
                            scan.gpus().stream()
                                    .filter(resolved -> gpus.isEmpty() || gpus.contains(resolved.index()))
                                    .map(resolved -> json(scan, resolved, wanted.getOrDefault(scan.node(), List.of())))
                                    .toList()))
                    .toList();
            if (json) {
                command.printJson(Map.of("nodes", found));
            } else {
                table(found, onlyMps);
            }
            return found.stream()
                            .anyMatch(node -> node.problem() != null
                                    || node.gpus().stream()
                                            .anyMatch(gpu -> gpu.problem() != null
                                                    && !(onlyMps && gpu.file().contains("renderD"))))
                    ? Cli.FAILED
                    : Cli.DONE;
        }
    }

    private static GpuJson json(NodeScan scan, ResolvedGpu resolved, List<GpuOrder> wanted) {
        Optional<Card> card = Optional.ofNullable(resolved.card());
        Map<String, Double> readings = new LinkedHashMap<>();
        Stream.of(Metric.values())
                .forEach(metric ->
                        resolved.metric(metric).ifPresent(value -> readings.put(Words.lower(metric.name()), value)));
        return new GpuJson(
                resolved.index(),
                resolved.file(),
                resolved.uuid(),
                card.map(found -> Words.lower(found.vendor().name())).orElse(null),
                card.map(Card::index).orElse(null),
                card.map(Card::name).orElse(null),
                resolved.mode()
                        .map(mode -> Words.lower(mode.name()).replace('_', '-'))
                        .orElse(null),
                card.map(Card::persistenceOff).orElse(null),
                readings,
                scan.daemonOf(resolved)
                        .map(daemon -> new MpsJson(
                                daemon.settings().threads(),
                                orNull(daemon.settings().memory()),
                                daemon.settings().multiUser(),
                                daemon.settings().pipeFolder(),
                                daemon.settings().logFolder(),
                                scan.gpusOf(daemon),
                                daemon.servers(),
                                daemon.clients()))
                        .orElse(null),
                resolved.processes().stream()
                        .map(process -> new ProcessJson(
                                process.pid(),
                                process.name(),
                                process.memoryMiB(),
                                orNull(process.user()),
                                process.job() == 0 ? null : Long.toString(process.job())))
                        .toList(),
                WantedSettings.drift(wanted, scan, resolved).stream()
                        .map(WantedSettings.Drift::wanted)
                        .toList(),
                orNull(resolved.problem()));
    }

    private void table(List<NodeJson> nodes, boolean onlyMps) {
        TextTable table = onlyMps
                ? new TextTable("NODE", "IDX", "MPS", "THREADS", "MEMORY", "CLIENTS", "PIPE DIRECTORY", "")
                : new TextTable(
                        "NODE", "IDX", "FILE", "SMI", "UUID", "MODE", "MPS", "LOAD", "MEMORY", "TEMP", "POWER", "");
        GpusByText problems = new GpusByText();
        for (NodeJson node : nodes) {
            if (node.problem() != null) {
                problems.add(node.name(), List.of(), node.problem());
            }
            for (GpuJson gpu : node.gpus()) {
                if (gpu.problem() != null) {
                    problems.add(node.name(), List.of(gpu.index()), gpu.problem());
                    continue;
                }
                MpsJson mps = gpu.mps();
                String state = mps != null
                        ? mps.multiUser() ? "running, multi-user" : "running"
                        : "amd".equals(gpu.vendor()) ? "n/a (AMD)" : "off";
                String notes = Stream.concat(
                                gpu.unmet().stream().map(text -> "wanted: " + text),
                                gpu.processes().stream()
                                        .map(process -> process.name() + " ("
                                                + requireNonNullElse(process.user(), "pid " + process.pid())
                                                + (process.job() == null ? "" : ", job " + process.job()) + ")"))
                        .collect(joining("; "));
                Function<Metric, String> reading =
                        metric -> Optional.ofNullable(gpu.readings().get(Words.lower(metric.name())))
                                .map(metric::format)
                                .orElse("?");
                if (onlyMps) {
                    table.add(
                            node.name(),
                            Integer.toString(gpu.index()),
                            state,
                            mps == null ? "" : mps.threads() + " %",
                            mps == null ? "" : requireNonNullElse(mps.memory(), "no limit"),
                            mps == null ? "" : Integer.toString(mps.clients()),
                            mps == null ? "" : mps.pipeDirectory(),
                            notes);
                } else {
                    table.add(
                            node.name(),
                            Integer.toString(gpu.index()),
                            gpu.file(),
                            String.valueOf(gpu.vendorIndex()),
                            gpu.uuid(),
                            requireNonNullElse(gpu.computeMode(), "n/a"),
                            state,
                            reading.apply(Metric.LOAD),
                            reading.apply(Metric.MEMORY_USED),
                            reading.apply(Metric.TEMPERATURE),
                            reading.apply(Metric.POWER),
                            notes);
                }
            }
        }
        table.print(command.out());
        problems.sentences().forEach(sentence -> command.err().println("gresdeck: " + Words.printable(sentence)));
    }
}
