package gresdeck.model.config.check;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each verdict is that of real Slurm in the lab. An empty rule means that Slurm took the config. */
class ConfigCheckTest {
    private static final String SOUND = """
        ClusterName=lab
        SlurmctldHost=head
        SelectType=select/cons_tres
        GresTypes=gpu
        NodeName=n1 Sockets=2 CoresPerSocket=8 Gres=gpu:a:2
        PartitionName=p Nodes=n1
        """;

    private static List<String> errors(String version, String slurm, String firstGpu, String otherName, String other) {
        Map<String, ConfigFile> files = Stream.of(
                        ConfigFile.of(ConfigSet.SLURM, SOUND + slurm),
                        ConfigFile.of(
                                ConfigSet.GRES,
                                "Name=gpu Type=a File=/dev/nvidia0 " + firstGpu
                                        + "\nName=gpu Type=a File=/dev/nvidia1"),
                        ConfigFile.of(otherName, other.replace(" ; ", "\n")))
                .collect(toMap(ConfigFile::name, file -> file));
        return ConfigCheck.run(
                        Deployment.local(ConfigSet.load("", List.of(otherName), names -> files)),
                        SlurmVersion.parse(version).orElseThrow())
                .stream()
                .filter(Finding::isError)
                .map(Finding::rule)
                .toList();
    }

    private static List<String> only(@Nullable String rule) {
        return Stream.ofNullable(rule).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Cores=0-8:1         |
        Cores=0-16:1        |
        Cores=0-7,          |
        Cores=,0-3          |
        Cores=[0-3],[4-7]   |
        Cores=7-0           |
        Cores=-7            |
        Cores=0-7:1         | cores-split-socket
        Cores=0-14:2        | cores-split-socket
        Cores=8-15,         | cores-split-socket
        Cores=0xff          | cores-split-socket
        Cores=0..7          | cores-split-socket
        Cores=0-17:1        | cores-beyond-node
        Cores=0-7;8-15      | cores-beyond-node
        Cores=0-7,20-8      | cores-beyond-node
        Cores=0-7:0         | cores-malformed
        Cores=0-6:2,1-7:2   | cores-malformed
        Links=-1,           |
        Links=-1,x,0        |
        Links=-1,1024,0     |
        Links=-1,,0         | links-too-long
        Links=-1,0,         | links-too-long
        Links=,-1,0         | links-too-long
        Links=-1,-2,0       | links-too-long
        """)
    void listsAreReadAsSlurmReadsThem(String setting, @Nullable String rule) {
        assertThat(errors("24.11", "", setting, ConfigSet.CGROUP, "")).isEqualTo(only(rule));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        AccountingStorageType=accounting_storage/mysql | removed-value | removed-value
        AccountingStorageType=slurmdbd                 | bad-value     | bad-value
        AccountingStorageType=none                     | bad-value     |
        AuthType=munge                                 | bad-value     |
        CryptoType=crypto/munge                        |               |
        CryptoType=crypto/openssl                      | removed-value | removed-value
        JobCompType=jobcomp/slurmdbd                   |               | removed-value
        JobContainerType=job_container/cncu            |               | removed-value
        JobSubmitPlugins=cray_aries                    |               | removed-value
        JobSubmitPlugins=job_submit/require_timelimit  |               |
        PreemptMode=CHECKPOINT                         | removed-value | removed-value
        PriorityType=priority/multifactor2             | removed-value | removed-value
        ProctrackType=proctrack/sgi_job                | removed-value | removed-value
        ProctrackType=pgid                             | bad-value     | bad-value
        SchedulerType=sched/wiki2                      | removed-value | removed-value
        SchedulerType=sched/Backfill                   | bad-value     | bad-value
        SwitchType=switch/cray_aries                   |               | removed-value
        SwitchType=switch/none                         |               |
        TaskPlugin=affinity                            |               |
        TaskPluginParam=Cpusets                        | removed-value | removed-value
        TopologyPlugin=topology/default                | bad-value     |
        """)
    void valuesDependOnTheVersion(String line, @Nullable String on2205, @Nullable String on2411) {
        assertThat(errors("22.05", line, "", ConfigSet.CGROUP, "")).isEqualTo(only(on2205));
        assertThat(errors("24.11", line, "", ConfigSet.CGROUP, "")).isEqualTo(only(on2411));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        cgroup      | CgroupAutomount=yes ; AllowedDevicesFile=/x  |                    |
        cgroup      | AllowedSwapSpace=0.5                         |                    |
        cgroup      | ConstrainKmemSpace=no                        |                    | unknown-key
        cgroup      | EnableControllers=yes                        | unknown-key        |
        cgroup      | CgroupPlugin=disabled                        | bad-value          |
        cgroup      | CgroupReleaseAgentDir=/x                     | removed-key        | removed-key
        cgroup      | ConstrainCores=on                            | bad-value          | bad-value
        cgroup      | MaxRAMPercent=98%                            | not-a-number       | not-a-number
        cgroup      | ConstrainCores=yes ConstrainDevices=yes      | syntax             | syntax
        acct_gather | EnergyIPMIFrequency=10                       | key-without-plugin | key-without-plugin
        topology    | SwitchName=t Switches=s ; SwitchName=s Nodes=n[1-5] |             |
        topology    | SwitchName=s Switches=x                      | switch-unknown     | switch-unknown
        topology    | SwitchName=s                                 | switch-children    | switch-children
        topology    | SwitchName=s Nodes=n1 ; SwitchName=s Nodes=n2 | switch-twice      | switch-twice
        topology    | BlockName=b Nodes=n1                         | syntax             | syntax
        """)
    void otherFilesStopSlurmToo(String file, String text, @Nullable String on2205, @Nullable String on2411) {
        assertThat(errors("22.05", "TopologyPlugin=topology/tree", "", file + ".conf", text))
                .isEqualTo(only(on2205));
        assertThat(errors("24.11", "TopologyPlugin=topology/tree", "", file + ".conf", text))
                .isEqualTo(only(on2411));
    }
}
