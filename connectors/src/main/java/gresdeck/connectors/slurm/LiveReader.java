package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Output;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExactText;
import gresdeck.model.usage.DbdConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a running cluster with the same few commands whatever its size. */
final class LiveReader {
    private static final Logger LOG = LoggerFactory.getLogger(LiveReader.class);
    /**
     * JSON is about five times larger than text, so it is fetched only for ambiguous records, up to this queue size.
     */
    private static final int MAX_JOBS_AS_JSON = 5000;

    /** sacctmgr can wait for minutes on a slurmdbd that does not answer. */
    private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(30);

    private final SlurmSite site;
    private final Clock clock;
    private volatile boolean sudoRefusesReads;
    private volatile @Nullable DatabaseView databaseView;

    private record DatabaseView(Instant at, DbdConfig settings, boolean seesAll) {}

    LiveReader(SlurmSite site, Clock clock) {
        this.site = site;
        this.clock = clock;
    }

    Cluster read() {
        Instant now = clock.instant();
        String configText = configText().text();
        RunningConfig config = SettingsText.config(configText);
        // slurmctld gives whole seconds, at some moment before the reply has arrived.
        Instant arrived = clock.instant();
        Duration offset = SettingsText.configTime(configText, ZoneOffset.UTC)
                .filter(time -> time.isAfter(arrived) || time.isBefore(now.minusSeconds(1)))
                .map(time -> Duration.between(time.isAfter(arrived) ? arrived : now, time))
                .orElse(Duration.ZERO);
        // Read jobs before nodes, so that the node data is newer if they disagree.
        List<String> leftOut = new ArrayList<>();
        List<Job> jobs = jobs(config, leftOut);
        List<Node> nodes = nodes(config, "-a", "-d", "show", "node");
        Cluster.Context context = new Cluster.Context(
                now,
                config,
                SettingsText.partitions(
                        show(config, "partitions", "-a", "show", "partition").text()),
                SettingsText.reservations(
                        show(config, "reservations", "show", "reservation").text(), ZoneOffset.UTC),
                true,
                offset);
        return ClusterAssembler.assemble(context, nodes, true, jobs).withNotes(leftOut);
    }

    /** Keeps the exact bytes of reasons, because a later drain or undo writes them back. */
    List<Node> nodes(RunningConfig config, String... arguments) {
        return NodeText.parse(ExactText.decode(show(config, "nodes", arguments).bytes()), ZoneOffset.UTC);
    }

    RunningConfig config() {
        return SettingsText.config(configText().text());
    }

    private Output configText() {
        return site.tools().run(site.tools().withoutSudo("scontrol", List.of("show", "config")));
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

    /** Without -r, squeue folds an array's waiting tasks into one row, although some have ids of their own. */
    private SqueueListing roster(RunningConfig config) {
        List<String> arguments = local(config, "-a", "-h", "-r", "-t", "all", "-o", SqueueListing.FORMAT);
        try {
            return SqueueListing.parse(site.tools()
                    .run(
                            needsRoot(config, "jobs")
                                    ? site.tools().command("squeue", arguments).asRoot()
                                    : site.tools().withoutSudo("squeue", arguments))
                    .text());
        } catch (ClusterException e) {
            LOG.info("Job records go unchecked by squeue: {}", e.getMessage());
            return SqueueListing.UNKNOWN;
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

    Map<String, byte[]> capture() {
        Output configText = configText();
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

    /** Uses sudo only if PrivateData would hide something, and runs without it if sudo refuses. */
    private Output show(RunningConfig config, String subject, String... arguments) {
        List<String> words = local(config, arguments);
        if (needsRoot(config, subject)) {
            try {
                return site.tools().run(site.tools().command("scontrol", words).asRoot());
            } catch (ClusterException e) {
                if (e.kind() != ClusterException.Kind.PERMISSION) {
                    throw e;
                }
                sudoRefusesReads = true;
            }
        }
        return site.tools().run(site.tools().withoutSudo("scontrol", words));
    }

    /** With fed_display, Slurm would also list the federation's other clusters. */
    private static List<String> local(RunningConfig config, String... arguments) {
        return Stream.concat(
                        Stream.of("--local").filter(flag -> config.lists("FederationParameters", "fed_display")),
                        Stream.of(arguments))
                .toList();
    }

    private boolean needsRoot(RunningConfig config, String subject) {
        boolean hidden = config.lists("PrivateData", subject)
                || (subject.equals("nodes") && config.lists("PrivateData", "partitions"));
        return hidden && site.hosts.head().usesSudo() && !sudoRefusesReads;
    }

    /** While slurmdbd is down, sacctmgr still prints the settings of slurm.conf, and succeeds. */
    private DbdConfig databaseSettings(RunningConfig config) {
        try {
            return ask(DbdConfig.QUERY, config)
                    .map(DbdConfig.QUERY.parser())
                    .value()
                    .orElseThrow();
        } catch (BadInputException e) {
            throw new ClusterException(ClusterException.Kind.CONTROLLER, "slurmdbd does not answer.", e);
        }
    }

    /** slurmdbd has a PrivateData of its own, which does not hold for operators. Throws if it does not answer. */
    private boolean hiddenByDatabase(String subject, RunningConfig config) {
        DatabaseView view = databaseView;
        if (view == null || view.at().plus(DbdConfig.QUERY.maxAge()).isBefore(clock.instant())) {
            DbdConfig settings = databaseSettings(config);
            boolean seesAll = settings.values().getOrDefault("PrivateData", "").matches("none|")
                    || site.tools()
                            .run(site.tools()
                                    .withoutSudo(
                                            "sacctmgr",
                                            List.of(
                                                    "-nP",
                                                    "show",
                                                    "user",
                                                    "where",
                                                    "name=" + site.tools().user(),
                                                    "format=AdminLevel")))
                            .text()
                            .matches("(?s)(Operator|Admin).*");
            view = new DatabaseView(clock.instant(), settings, seesAll);
            databaseView = view;
        }
        return !view.seesAll() && view.settings().hides(subject);
    }

    /** A partial answer would pass for the whole, so under PrivateData a login without root gets none. */
    Answer<String> ask(Query<?> query, RunningConfig config) {
        return query.command().apply(config).flatMap(words -> {
            Optional<String> hidden = site.tools().user().equals("root")
                    ? Optional.empty()
                    : query.privateData().stream()
                            .filter(subject -> config.lists("PrivateData", subject)
                                    || (words.get(0).startsWith("sacct") && hiddenByDatabase(subject, config)))
                            .findFirst();
            List<String> own = words.subList(1, words.size());
            List<String> arguments =
                    words.get(0).matches("sacct|sprio") ? local(config, own.toArray(String[]::new)) : own;
            if (hidden.isPresent() && !site.hosts.head().usesSudo()) {
                return Answer.unknown("PrivateData=" + hidden.get() + " hides it from this login. Connect with sudo.");
            }
            Command command = words.get(0).equals("id")
                    ? Command.of(words)
                    : hidden.isPresent()
                            ? site.tools().command(words.get(0), arguments).asRoot()
                            : site.tools().withoutSudo(words.get(0), arguments);
            return Answer.of(site.tools().run(command.within(QUERY_TIMEOUT)).text());
        });
    }
}
