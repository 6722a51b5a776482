package gresdeck.connectors.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.Parallel;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.PastedText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds out which files each host reads, and which of them are one and the same file. */
public final class ConfigSurvey {
    /** Prints where slurm.conf is, then a line for each named file. It follows the running daemon's own arguments. */
    private static final String LOOK = """
    usual=$1; arguments=$(tr '\\0' ' ' <"/proc/$(cat "$2" 2>/dev/null || echo none)/cmdline" 2>/dev/null); shift 2
    case $arguments in *--conf-server*) echo configless; exit ;; esac
    given=$(printf %s "$arguments" | sed -n 's|.* -f *\\(/[^ ]*\\).*|\\1|p')
    for conf in "$given" "$usual" /etc/slurm/slurm.conf /etc/slurm-llnl/slurm.conf /usr/local/etc/slurm.conf ''; do
      [ ! -e "$conf" ] || break
    done
    case $conf in '' | /run/slurm/conf/* | */conf-cache/*) echo configless; exit ;; esac
    echo "$conf"; cat /proc/sys/kernel/random/boot_id; cd "${conf%/*}" || exit
    for file in "$conf" "$@"; do
      [ -e "$file" ] || { echo absent; continue; }
      echo "$(sha256sum <"$file" 2>/dev/null | cut -c1-64)|$(stat -L -f -c %T "$file")|$(TZ=UTC stat -L -c '%Y|%i %z' "$file")"
    done
    """;

    private static final Set<String> LOCAL_FILE_SYSTEMS =
            Set.of("ext2/ext3", "xfs", "btrfs", "tmpfs", "overlayfs", "zfs", "ramfs", "squashfs", "f2fs");

    private record Stamp(String hash, boolean onLocalDisk, Instant modified, String inodeAndChange) {}

    /** The path of slurm.conf is empty on a configless host. */
    private record Sight(String conf, String bootId, Map<String, Stamp> stamps) {}

    private final Hosts hosts;
    private final Cluster cluster;

    public ConfigSurvey(Hosts hosts, Cluster cluster) {
        this.hosts = hosts;
        this.cluster = cluster;
    }

    /** Without {@code onNodes}, only the controller's files are read. Nodes that are down or asleep are never contacted. */
    public Deployment read(boolean onNodes) {
        List<String> controllers = IntStream.range(0, 16)
                .mapToObj(i -> cluster.config().get("SlurmctldHost[" + i + "]").replaceAll("\\(.*", ""))
                .filter(name -> !name.isEmpty())
                .toList();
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
            main = load(hosts.head(), cluster.config().get("SLURM_CONF"));
        }
        Set<String> names = new LinkedHashSet<>(List.of(first));
        if (onNodes) {
            names.addAll(controllers);
            cluster.nodes().stream().filter(Node::isAwake).forEach(node -> names.add(node.name()));
            if (names.stream().noneMatch(hosts::isHead)) {
                names.add(hosts.headName());
            }
            names.removeAll(unreached.keySet());
        }
        return new Deployment(
                survey(List.copyOf(names), main, unreached),
                controllers.isEmpty() ? List.of(first) : controllers,
                unreached);
    }

    ConfigSet filesOf(String host) {
        String conf = look(host, List.of()).conf();
        return load(hosts.on(host), conf.isEmpty() ? cluster.config().get("SLURM_CONF") : conf);
    }

    private static ConfigSet load(Shell shell, String conf) {
        String folder = conf.substring(0, Math.max(0, conf.lastIndexOf('/')));
        UnaryOperator<String> real =
                name -> name.equals(ConfigSet.SLURM) ? conf.substring(conf.lastIndexOf('/') + 1) : name;
        UnaryOperator<String> path = name -> name.startsWith("/") ? name : folder + "/" + real.apply(name);
        ConfigSet files = ConfigSet.load(folder, names -> {
            Map<String, byte[]> read =
                    new RemoteFiles(shell).read(names.stream().map(path).toList());
            return names.stream()
                    .filter(name -> read.containsKey(path.apply(name)))
                    .collect(toMap(name -> name, name -> {
                        byte[] bytes = requireNonNull(read.get(path.apply(name)));
                        return ConfigFile.of(real.apply(name), bytes, PastedText.charset(bytes));
                    }));
        });
        if (!files.has(ConfigSet.SLURM)) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "There is no " + (conf.isEmpty() ? ConfigSet.SLURM : conf) + " on " + shell.host() + ".");
        }
        return files;
    }

    private List<Deployment.Host> survey(List<String> names, ConfigSet main, Map<String, String> unreached) {
        Map<String, Sight> sights = new ConcurrentHashMap<>();
        Map<String, ConfigSet> own = new ConcurrentHashMap<>();
        Map<List<Object>, ConfigSet> variants =
                new ConcurrentHashMap<>(Map.of(List.of(main.folder(), main.files()), main));
        String mainConf = main.path(main.part(ConfigSet.SLURM).orElseThrow().name());
        Map<String, String> mainHashes = main.files().stream().collect(toMap(ConfigFile::name, ConfigFile::hash));
        boolean offered = cluster.config().lists("SlurmctldParameters", "enable_configless");
        Parallel.each(names, Hosts.FAN_OUT, host -> {
            try {
                Sight sight = look(host, otherNames(main));
                if (sight.conf().isEmpty() && !offered && cluster.node(host).isPresent()) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND, "No slurm.conf was found on " + host + ".");
                }
                boolean same = sight.conf().equals(mainConf)
                        && mainHashes.equals(sight.stamps().entrySet().stream()
                                .filter(stamp -> !stamp.getKey().equals("."))
                                .collect(toMap(
                                        Map.Entry::getKey,
                                        stamp -> stamp.getValue().hash())));
                ConfigSet files = same || sight.conf().isEmpty() || host.equals(names.get(0))
                        ? main
                        : load(hosts.on(host), sight.conf());
                own.put(host, variants.computeIfAbsent(List.of(files.folder(), files.files()), key -> files));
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
                .map(Stamp::inodeAndChange)
                .collect(toSet());
        Map<List<String>, String> firstWith = new HashMap<>();
        List<Deployment.Host> result = new ArrayList<>();
        for (String host : seen) {
            Sight sight = requireNonNull(sights.get(host));
            Map<String, String> writers = new HashMap<>();
            sight.stamps().forEach((name, stamp) -> {
                // Machines cloned from one image have the same inodes and times on disks of their own.
                String writer = firstWith.putIfAbsent(
                        List.of(
                                name,
                                stamp.inodeAndChange(),
                                onNetwork.contains(stamp.inodeAndChange()) ? "" : sight.bootId()),
                        host);
                if (writer != null) {
                    writers.put(name, writer);
                }
            });
            result.add(new Deployment.Host(
                    host,
                    requireNonNull(own.get(host)),
                    writers,
                    sight.conf().isEmpty(),
                    Optional.ofNullable(sight.stamps().get(ConfigSet.GRES))
                            .map(Stamp::modified)
                            .orElse(null)));
        }
        return result;
    }

    private static List<String> otherNames(ConfigSet files) {
        return Stream.concat(
                        Stream.of(".", ConfigSet.GRES, ConfigSet.CGROUP),
                        files.files().stream().skip(1).map(ConfigFile::name))
                .distinct()
                .toList();
    }

    private Sight look(String host, List<String> others) {
        String pidFile = cluster.config()
                .get(cluster.node(host).isPresent() ? "SlurmdPidFile" : "SlurmctldPidFile")
                .replaceAll("%[nh]", Matcher.quoteReplacement(host));
        List<String> lines = hosts.on(host)
                .require(Command.script(
                                LOOK,
                                Stream.concat(Stream.of(cluster.config().get("SLURM_CONF"), pidFile), others.stream())
                                        .toArray(String[]::new))
                        .within(Duration.ofSeconds(30)))
                .text()
                .lines()
                .toList();
        if (lines.size() < 3 + others.size()) {
            return new Sight("", "", Map.of());
        }
        Map<String, Stamp> stamps = new HashMap<>();
        for (int i = 0; i <= others.size(); i++) {
            String[] cells = lines.get(2 + i).split("\\|");
            if (cells.length == 4) {
                stamps.put(
                        i == 0 ? lines.get(0).replaceAll(".*/", "") : others.get(i - 1),
                        new Stamp(
                                cells[0],
                                LOCAL_FILE_SYSTEMS.contains(cells[1]),
                                Instant.ofEpochSecond(Long.parseLong(cells[2])),
                                cells[3]));
            }
        }
        return new Sight(lines.get(0), lines.get(1), stamps);
    }
}
