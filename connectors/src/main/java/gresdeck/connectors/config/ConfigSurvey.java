package gresdeck.connectors.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Output;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the config files that each host reads, and which hosts share them. */
public final class ConfigSurvey {
    /** Prints where slurm.conf is or why that is not known, the boot id, and the files' stamps. */
    private static final String LOOK = DaemonConfig.FUNCTIONS + FileStamps.FUNCTIONS + """
            find_config "$1" "$2" "$3" "$4" "$5" || { echo "$doubt"; exit; }
            shift 5
            echo "$conf"; cat /proc/sys/kernel/random/boot_id
            case $conf in /run/slurm/conf/* | */conf-cache/*) ;; *) stamps "${conf%/*}" "${conf##*/}" "$@" ;; esac
            exit 0
            """;

    /** Prints the ClusterName of a slurmd that runs, and fails if the host has no slurm.conf. */
    private static final String NEW_NODE = DaemonConfig.FUNCTIONS + """
        find_config "$1" "$2" "$3" "$4" "$5" || exit
        [ -z "$pids" ] || sed -n 's/^[[:space:]]*ClusterName=\\([^[:space:]#]*\\).*/\\1/Ip' "$conf"
        exit 0
        """;

    /** scontrol compares slurmctld's slurm.conf with the one on its own host, so this runs on the controller. */
    private static final String LAST_READ = """
            SLURM_CONF=$2 timeout 30 "$1scontrol" show config 2>/dev/null | sed -n 's/^HASH_VAL *= *\\([A-Za-z]*\\).*/hash \\1/p'
            stat -c 'read %.9Y' "$3/last_config_lite" 2>/dev/null
            exit 0
            """;

    private record HostFiles(String conf, String bootId, Map<String, FileStamps.Stamp> stamps) {
        boolean isConfigless() {
            return conf.matches("/run/slurm/conf/.*|.*/conf-cache/.*");
        }
    }

    private final Hosts hosts;
    private final Cluster cluster;

    private final String programFolder;
    private final List<String> further;
    private final Set<String> newNodes;

    /** {@code programFolder} contains scontrol. */
    public ConfigSurvey(Hosts hosts, Cluster cluster, String programFolder, Survey survey) {
        further = survey.files().stream()
                .filter(name -> !ConfigSet.USUAL.contains(name))
                .toList();
        newNodes = new LinkedHashSet<>(survey.newNodes());
        this.programFolder = programFolder;
        this.hosts = hosts;
        this.cluster = cluster;
    }

    /** Reads only the controller's files unless {@code onNodes}. Skips down and powered-down nodes. */
    public Deployment read(boolean onNodes) {
        List<String> controllers = controllers();
        Map<String, String> unreached = new ConcurrentSkipListMap<>(NaturalOrder.NAMES);
        String first = controllers.isEmpty() ? hosts.headName() : controllers.get(0);
        ConfigSet main;
        try {
            main = filesOf(first);
        } catch (ClusterException e) {
            if (hosts.isHead(first)) {
                throw e;
            }
            unreached.put(first, e.getMessage());
            first = hosts.headName();
            main = filesOf(first);
        }
        Set<String> names = new LinkedHashSet<>(List.of(first));
        if (onNodes) {
            names.addAll(controllers);
            cluster.nodes().stream().filter(Node::isAwake).forEach(node -> names.add(node.name()));
            names.addAll(newNodes);
            if (names.stream().noneMatch(hosts::isHead)) {
                names.add(hosts.headName());
            }
            names.removeAll(unreached.keySet());
        }
        return new Deployment(
                survey(List.copyOf(names), main, unreached),
                controllers.isEmpty() ? List.of(first) : controllers,
                unreached,
                controllers.contains(first) ? lastRead(first, main) : Deployment.LastRead.UNKNOWN);
    }

    /** The primary comes first. Empty where slurmctld was not asked. */
    List<String> controllers() {
        return IntStream.range(0, 16)
                .mapToObj(i -> cluster.config().get("SlurmctldHost[" + i + "]").replaceAll("\\(.*", ""))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    public ConfigSet filesOf(String host) {
        return load(host, look(host, List.of()).conf());
    }

    private ConfigSet load(String host, String conf) {
        return new RemoteFiles(hosts.on(host)).readSet(conf, further).withProgramsIn(programFolder);
    }

    private Deployment.LastRead lastRead(String controller, ConfigSet files) {
        Map<String, String> said = hosts.on(controller)
                .run(Command.script(
                        LAST_READ,
                        programFolder,
                        confOf(files),
                        cluster.config().get("StateSaveLocation")))
                .text()
                .lines()
                .map(line -> line.split(" "))
                .filter(cells -> cells.length == 2)
                .collect(toMap(cells -> cells[0], cells -> cells[1], (first, again) -> first));
        // BOOT_TIME has whole seconds; an edit in the same second counts as earlier.
        Optional<Instant> boot = Optional.of(cluster.config().get("BOOT_TIME"))
                .filter(text -> text.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d"))
                .map(text -> Instant.parse(text + "Z").plusSeconds(1));
        return new Deployment.LastRead(
                said.getOrDefault("hash", ""),
                Optional.ofNullable(said.get("read"))
                        .map(FileStamps::time)
                        .or(() -> boot)
                        .orElse(null));
    }

    private static String confOf(ConfigSet files) {
        return files.path(files.part(ConfigSet.SLURM).orElseThrow().name());
    }

    private List<Deployment.Host> survey(List<String> names, ConfigSet main, Map<String, String> unreached) {
        Map<String, HostFiles> sights = new ConcurrentHashMap<>();
        Map<String, ConfigSet> own = new ConcurrentHashMap<>();
        record Variant(String folder, List<ConfigFile> files) {}
        Map<Variant, ConfigSet> variants =
                new ConcurrentHashMap<>(Map.of(new Variant(main.folder(), main.files()), main));
        String mainConf = confOf(main);
        Map<String, String> mainHashes = main.files().stream().collect(toMap(ConfigFile::name, ConfigFile::hash));

        Parallel.each(names, Hosts.FAN_OUT, host -> {
            try {
                if (newNodes.contains(host) && !hasConfig(host)) {
                    boolean isConfigless = cluster.config().lists("SlurmctldParameters", "enable_configless");
                    own.put(
                            host,
                            isConfigless ? main : ConfigSet.of(main.folder()).withProgramsIn(programFolder));
                    sights.put(
                            host, new HostFiles(isConfigless ? "/run/slurm/conf/slurm.conf" : mainConf, "", Map.of()));
                    return;
                }
                HostFiles sight = look(host, otherNames(main));

                boolean same = sight.conf().equals(mainConf)
                        && mainHashes.equals(editable(sight, main).entrySet().stream()
                                .filter(stamp -> !stamp.getKey().equals("."))
                                .collect(toMap(
                                        Map.Entry::getKey,
                                        stamp -> stamp.getValue().hash())));
                ConfigSet files =
                        same || sight.isConfigless() || host.equals(names.get(0)) ? main : load(host, sight.conf());
                own.put(host, variants.computeIfAbsent(new Variant(files.folder(), files.files()), key -> files));
                sights.put(host, otherNames(files).equals(otherNames(main)) ? sight : look(host, otherNames(files)));
            } catch (ExplainedException e) {
                if (host.equals(names.get(0))) {
                    throw e;
                }
                unreached.put(host, e.getMessage());
            }
        });
        List<String> seen = names.stream().filter(sights::containsKey).toList();
        Set<String> onNetwork = sights.values().stream()
                .flatMap(sight -> sight.stamps().values().stream())
                .filter(stamp -> !stamp.onLocalDisk())
                .map(FileStamps.Stamp::identity)
                .collect(toSet());
        Map<List<String>, String> firstWith = new HashMap<>();
        List<Deployment.Host> result = new ArrayList<>();
        for (String host : seen) {
            HostFiles sight = requireNonNull(sights.get(host));
            Map<String, String> writers = new HashMap<>();
            ConfigSet files = requireNonNull(own.get(host));
            editable(sight, files).forEach((name, stamp) -> {
                // Machines cloned from one image have equal inodes and times on separate disks.
                String writer = firstWith.putIfAbsent(
                        List.of(name, stamp.identity(), onNetwork.contains(stamp.identity()) ? "" : sight.bootId()),
                        host);
                if (writer != null) {
                    writers.put(name, writer);
                }
            });
            result.add(new Deployment.Host(
                    host,
                    files,
                    writers,
                    sight.isConfigless(),
                    Optional.ofNullable(sight.stamps().get(ConfigSet.GRES))
                            .map(FileStamps.Stamp::modified)
                            .orElse(null),
                    stamps(sight, files)));
        }
        return result;
    }

    /** The stamps of the folder and of the files that Gresdeck reads whole. */
    private static Map<String, FileStamps.Stamp> editable(HostFiles sight, ConfigSet files) {
        Map<String, FileStamps.Stamp> stamps = new HashMap<>(sight.stamps());
        Set<String> names = new HashSet<>(otherNames(files));
        names.add(sight.conf().replaceAll(".*/", ""));
        stamps.keySet().retainAll(names);
        return stamps;
    }

    private static Map<String, Deployment.FileStamp> stamps(HostFiles sight, ConfigSet files) {
        Map<String, Deployment.FileStamp> stamps = new TreeMap<>();
        sight.stamps()
                .forEach((name, stamp) -> stamps.put(
                        name,
                        new Deployment.FileStamp(
                                stamp.hash().isEmpty()
                                        ? files.file(name).map(ConfigFile::hash).orElse(stamp.fingerprint())
                                        : stamp.hash(),
                                stamp.changed())));
        stamps.keySet().removeIf(name -> name.equals(".") || ConfigSet.SCRIPTS.containsValue(name));
        return stamps;
    }

    private static List<String> otherNames(ConfigSet files) {
        return Stream.concat(
                        Stream.concat(Stream.of("."), ConfigSet.USUAL.stream().skip(1)),
                        files.files().stream().skip(1).map(ConfigFile::name))
                .distinct()
                .toList();
    }

    /** Throws if the host works for another cluster, as after a mistyped name. */
    private boolean hasConfig(String host) {
        Output output =
                hosts.on(host).run(Command.script(NEW_NODE, daemonOn(host).toArray(String[]::new)));
        String name = output.text().strip();
        if (!name.isEmpty() && !name.equalsIgnoreCase(cluster.config().get("ClusterName"))) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND, "Its slurmd runs for the cluster " + Words.quoted(name) + ".");
        }
        return output.ok();
    }

    /** The arguments of find_config. */
    private Stream<String> daemonOn(String host) {
        RunningConfig config = cluster.config();
        boolean isNode = (cluster.node(host).isPresent() || newNodes.contains(host))
                && !controllers().contains(host);
        return Stream.of(
                isNode ? "slurmd" : "slurmctld",
                host,
                DaemonConfig.pathOn(config, isNode ? "SlurmdPidFile" : "SlurmctldPidFile", host),
                DaemonConfig.pathOn(config, "SlurmdSpoolDir", host),
                config.get("SLURM_CONF"));
    }

    private HostFiles look(String host, List<String> others) {
        List<String> lines = hosts.on(host)
                .require(Command.script(
                                LOOK,
                                Stream.concat(daemonOn(host), others.stream()).toArray(String[]::new))
                        .within(Duration.ofSeconds(30)))
                .text()
                .lines()
                .toList();
        if (lines.size() < 2) {
            throw new ClusterException(ClusterException.Kind.COMMAND, Words.printable(String.join(" ", lines)));
        }
        return new HostFiles(lines.get(0), lines.get(1), FileStamps.parse(lines.subList(2, lines.size())));
    }
}
