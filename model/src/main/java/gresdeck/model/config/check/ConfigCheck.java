package gresdeck.model.config.check;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Predicts what slurmctld and each slurmd will make of the files. */
public final class ConfigCheck {
    public static final String NOT_IN_TOPOLOGY = TopologyCheck.NOT_IN_TOPOLOGY;

    private ConfigCheck() {}

    public static List<Finding> run(Deployment deployment, SlurmVersion version) {
        List<Finding> findings = new ArrayList<>();
        ConfigSet main = deployment.main();
        List<Finding> ofMain = new FileCheck(main, version).run();
        findings.addAll(ofMain);
        for (ConfigSet variant : deployment.variants().stream().skip(1).toList()) {
            List<String> hosts = deployment.hosts().stream()
                    .filter(host -> host.files() == variant)
                    .map(Deployment.Host::name)
                    .toList();
            for (Finding finding : new FileCheck(variant, version).run()) {
                if (!ofMain.contains(finding)) {
                    findings.add(finding.on(hosts));
                }
            }
        }
        Set<String> seen =
                deployment.hosts().stream().map(Deployment.Host::name).collect(toSet());
        Map<NodeConfig, List<String>> alike = new LinkedHashMap<>();
        deployment.nodes().forEach((name, config) -> {
            if (main.has(ConfigSet.GRES) || seen.contains(name)) {
                alike.computeIfAbsent(config, key -> new ArrayList<>()).add(name);
            } else if (config.gres().stream().anyMatch(GresItem::isGpu)) {
                findings.add(new Finding(
                        "no-gres-conf",
                        Finding.Severity.WARNING,
                        List.of(name),
                        main.part(ConfigSet.SLURM).orElseThrow().name(),
                        0,
                        "There is no gres.conf here, so the GPUs could not be checked. A node without one is invalid.",
                        "Put gres.conf beside slurm.conf, unless each node has its own."));
            }
        });
        List<String> gresTypes = main.has(ConfigSet.SLURM) ? main.gresTypes() : null;
        alike.forEach((config, names) -> {
            List<String> nodes = names.equals(List.of(NodeConfig.ANY_NODE)) ? List.of() : names;
            new NodeCheck(config, gresTypes, version).run().forEach(finding -> findings.add(finding.on(nodes)));
        });
        findings.addAll(includesNotSent(deployment));
        if (!main.has(ConfigSet.SLURM)) {
            findings.add(new Finding(
                    "no-slurm-conf",
                    Finding.Severity.NOTE,
                    List.of(),
                    "",
                    0,
                    "There is no slurm.conf here, so counts, types and cores were not compared with it.",
                    "Give both files."));
        }
        deployment
                .unreached()
                .forEach((host, cause) -> findings.add(new Finding(
                        "files-not-seen",
                        Finding.Severity.NOTE,
                        List.of(host),
                        "",
                        0,
                        "Its own files could not be read, so the controller's were checked in their place.",
                        cause)));
        return Finding.merged(findings);
    }

    private static List<Finding> includesNotSent(Deployment deployment) {
        List<String> configless = deployment.hosts().stream()
                .filter(Deployment.Host::configless)
                .map(Deployment.Host::name)
                .toList();
        return deployment.main().includeLines().stream()
                .filter(line -> !configless.isEmpty()
                        && line.included().filter(path -> path.indexOf('/') > 0).isPresent())
                .map(line -> new Finding(
                        "include-not-sent",
                        Finding.Severity.ERROR,
                        configless,
                        line.file().name(),
                        line.number(),
                        "slurmctld sends no included file from another folder to configless nodes, so srun fails there.",
                        "Put the file beside slurm.conf, and include it by its name alone."))
                .toList();
    }

    /** Also checks gres.conf against the cluster's dynamic nodes. */
    public static List<Finding> run(Deployment deployment, SlurmVersion version, Cluster cluster) {
        List<Finding> findings = new ArrayList<>(run(deployment, version));
        List<String> gresTypes = deployment.main().gresTypes();
        deployment.dynamicNodes(cluster).forEach((name, config) -> {
            for (Finding fault : new NodeCheck(config, gresTypes, version).run()) {
                findings.add(new Finding(
                        fault.rule(),
                        fault.severity(),
                        List.of(name),
                        fault.file(),
                        fault.file().isEmpty() ? 0 : fault.line(),
                        fault.message().replace("slurm.conf gives", "slurmd --conf gives"),
                        fault.fix()));
            }
        });
        return Finding.merged(findings);
    }

    /** The key as Slurm's manual spells it. Throws if no version of Slurm has it. */
    public static String partitionKey(String word) {
        List<String> keys = Stream.concat(Stream.of("PartitionName"), SlurmKeys.spellings("partition").stream())
                .toList();
        return keys.stream()
                .filter(word::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "A partition has no key " + Words.quoted(word) + "." + Words.suggestion(word, keys)));
    }

    /** The faults that keep the files from being read at all. Nothing is edited until they are fixed. */
    public static void requireReadable(ConfigSet files) {
        files.files().stream().filter(ConfigFile::isUtf16).findFirst().ifPresent(file -> {
            throw new BadInputException(
                    file.name() + " is saved as UTF-16, which Slurm cannot read. Save it as UTF-8.");
        });
        new FileCheck(files, SlurmVersion.NEWEST)
                .syntax().stream().filter(Finding::isError).findFirst().ifPresent(fault -> {
                    throw new BadInputException(fault.sentence());
                });
    }
}
