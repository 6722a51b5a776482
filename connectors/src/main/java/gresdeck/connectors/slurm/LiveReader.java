package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.doctor.GroupLimit;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.text.ExactText;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a running cluster with the same few commands whatever its size. */
final class LiveReader {
    private static final Logger LOG = LoggerFactory.getLogger(LiveReader.class);
    /** JSON is some five times the size of text, so it is asked for only to settle a doubt, and not on a huge queue. */
    private static final int MAX_JOBS_AS_JSON = 5000;

    private final Shell shell;
    private final SlurmTools tools;
    private volatile boolean sudoRefusesReads;

    LiveReader(Shell shell, SlurmTools tools) {
        this.shell = shell;
        this.tools = tools;
    }

    Cluster read() {
        Instant now = Instant.now();
        RunningConfig config = config();
        // Jobs come before nodes, so that where they differ the nodes' account is the newer.
        List<String> leftOut = new ArrayList<>();
        List<Job> jobs = jobs(config, leftOut);
        // A reason is written back by a later drain or undo, so it must keep its bytes.
        List<Node> nodes = NodeText.parse(
                ExactText.decode(
                        show(config, "nodes", "-a", "-d", "show", "node").bytes()),
                ZoneOffset.UTC);
        Cluster.Context context = new Cluster.Context(
                now,
                config,
                SettingsText.partitions(
                        show(config, "partitions", "-a", "show", "partition").text()),
                SettingsText.reservations(
                        show(config, "reservations", "show", "reservation").text(), ZoneOffset.UTC),
                true);
        return ClusterAssembler.assemble(context, nodes, jobs).withNotes(leftOut);
    }

    RunningConfig config() {
        return SettingsText.config(tools.run(tools.withoutSudo("scontrol", List.of("show", "config")))
                .text());
    }

    private List<Job> jobs(RunningConfig config, List<String> leftOut) {
        String text = show(config, "jobs", "-a", "-d", "show", "job").text();
        List<Job> jobs = JobText.parse(text, ZoneOffset.UTC, roster(config), leftOut::add);
        boolean doubtful = jobs.stream().anyMatch(job -> job.evidence() == Job.Evidence.SUSPECT)
                || jobs.stream().map(Job::id).distinct().count() < jobs.size();
        if (doubtful && jobs.size() <= MAX_JOBS_AS_JSON) {
            return jobsAsJson(config)
                    .map(json -> SlurmJson.parse(json.text()).jobs())
                    .map(exact -> SlurmJson.completed(exact, jobs))
                    .orElse(jobs);
        }
        return jobs;
    }

    private Roster roster(RunningConfig config) {
        List<String> arguments = local(config, "-a", "-h", "-t", "all", "-o", Roster.FORMAT);
        try {
            return Roster.parse(tools.run(
                            needsRoot(config, "jobs")
                                    ? tools.command("squeue", arguments).asRoot()
                                    : tools.withoutSudo("squeue", arguments))
                    .text());
        } catch (ClusterException e) {
            LOG.info("Job records go unchecked by squeue: {}", e.getMessage());
            return Roster.UNKNOWN;
        }
    }

    /** Empty where this Slurm has no JSON, or lacks the plugin for it. */
    private Optional<Output> jobsAsJson(RunningConfig config) {
        if (config.version().filter(version -> version.atLeast(23, 11)).isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(show(config, "jobs", "--json", "-a", "show", "job"));
        } catch (ClusterException e) {
            LOG.info("No JSON from scontrol: {}", e.getMessage());
            return Optional.empty();
        }
    }

    Optional<List<GroupLimit>> groupLimits(String cluster) {
        try {
            return Optional.of(Stream.concat(
                            sacctmgr("assoc", "cluster=" + cluster, "format=account,user,grptres")
                                    .filter(cells -> cells.length == 3)
                                    .map(cells -> new GroupLimit(false, cells[0], cells[1], cells[2])),
                            sacctmgr("qos", "format=name,grptres")
                                    .filter(cells -> cells.length == 2)
                                    .map(cells -> new GroupLimit(true, cells[0], "", cells[1])))
                    .toList());
        } catch (ClusterException e) {
            LOG.info("No limits from sacctmgr: {}", e.getMessage());
            return Optional.empty();
        }
    }

    private Stream<String[]> sacctmgr(String... what) {
        return tools.run(tools.withoutSudo(
                        "sacctmgr",
                        Stream.concat(Stream.of("-nP", "show"), Stream.of(what)).toList()))
                .text()
                .lines()
                .filter(line -> line.contains("gres/gpu"))
                .map(line -> line.split("\\|"));
    }

    Map<String, byte[]> capture() {
        Output configText = tools.run(tools.withoutSudo("scontrol", List.of("show", "config")));
        RunningConfig config = SettingsText.config(configText.text());
        Map<String, byte[]> files = new TreeMap<>();
        files.put("config.txt", configText.bytes());
        files.put("jobs.txt", show(config, "jobs", "-a", "-d", "show", "job").bytes());
        jobsAsJson(config).ifPresent(json -> files.put("jobs.json", json.bytes()));
        files.put("nodes.txt", show(config, "nodes", "-a", "-d", "show", "node").bytes());
        files.put(
                "partitions.txt",
                show(config, "partitions", "-a", "show", "partition").bytes());
        files.put(
                "reservations.txt",
                show(config, "reservations", "show", "reservation").bytes());
        return files;
    }

    /** Reading goes through sudo only where PrivateData would hide something, and does without if sudo says no. */
    private Output show(RunningConfig config, String subject, String... arguments) {
        List<String> words = local(config, arguments);
        if (needsRoot(config, subject)) {
            try {
                return tools.run(tools.command("scontrol", words).asRoot());
            } catch (ClusterException e) {
                if (e.kind() != ClusterException.Kind.PERMISSION) {
                    throw e;
                }
                sudoRefusesReads = true;
            }
        }
        return tools.run(tools.withoutSudo("scontrol", words));
    }

    /** With fed_display, Slurm also lists what the federation's other clusters have. */
    private static List<String> local(RunningConfig config, String... arguments) {
        return Stream.concat(
                        Stream.of("--local").filter(flag -> config.lists("FederationParameters", "fed_display")),
                        Stream.of(arguments))
                .toList();
    }

    private boolean needsRoot(RunningConfig config, String subject) {
        boolean hidden = config.lists("PrivateData", subject)
                || (subject.equals("nodes") && config.lists("PrivateData", "partitions"));
        return hidden && shell.usesSudo() && !sudoRefusesReads;
    }
}
