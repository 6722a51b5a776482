package gresdeck.connectors.demo;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;

/** The config files that define the demo's nodes. */
final class DemoConfig {
    private static final String SLURM = """
    # The demo cluster. None of it exists.
    ClusterName=demo
    SlurmctldHost=head
    SelectType=select/cons_tres
    SelectTypeParameters=CR_Core_Memory
    TaskPlugin=task/cgroup
    GresTypes=gpu,mps,shard

    NodeName=DEFAULT Sockets=2 ThreadsPerCore=1
    NodeName=h[01-15] CoresPerSocket=32 RealMemory=1024000 Gres=gpu:h100:8 Features=hopper,ib,nvlink  # racks 1 to 3
    NodeName=a[01-08] CoresPerSocket=24 RealMemory=512000 Gres=gpu:a100:4 Features=ampere,ib
    NodeName=mixed01 CoresPerSocket=16 RealMemory=256000 Gres=gpu:a100:2,gpu:rtx3090:1,gpu:gv100:2,gpu:mi100:1,gpu:mi200:2
    NodeName=old01 CoresPerSocket=8 RealMemory=128000 Gres=gpu:2 Features=pascal
    NodeName=l[01-02] CoresPerSocket=16 RealMemory=256000 Gres=gpu:l40s:4,shard:l40s:16 Features=ada
    NodeName=v01 CoresPerSocket=12 RealMemory=192512 Gres=gpu:v100:3,mps:v100:300 Features=volta
    NodeName=mig01 CoresPerSocket=16 RealMemory=256000 Gres=gpu:3g.40gb:1,gpu:1g.10gb:4 Features=ampere,mig
    NodeName=cloud[01-04] CoresPerSocket=24 RealMemory=192512 Gres=gpu:l4:4 Features=ada,spot State=CLOUD
    NodeName=cpu[01-02] CoresPerSocket=64 RealMemory=512000

    PartitionName=train Nodes=h[01-15]
    PartitionName=batch Nodes=a[01-08],mixed01,old01 Default=YES DefMemPerCPU=4000
    PartitionName=interactive Nodes=l[01-02],v01,mig01 DefMemPerCPU=4000
    PartitionName=cloud Nodes=cloud[01-04] DefMemPerCPU=4000
    PartitionName=cpu Nodes=cpu[01-02] DefMemPerCPU=4000
    """;

    private static final String GRES = """
    NodeName=h[01-15] Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-31
    NodeName=h[01-15] Name=gpu Type=h100 File=/dev/nvidia[4-7] Cores=32-63
    NodeName=a[01-08] Name=gpu Type=a100 File=/dev/nvidia[0-3]

    # Whatever was left over.
    NodeName=mixed01 Name=gpu Type=a100 File=/dev/nvidia[0-1]
    NodeName=mixed01 Name=gpu Type=rtx3090 File=/dev/nvidia2
    NodeName=mixed01 Name=gpu Type=gv100 File=/dev/nvidia[3-4]
    NodeName=mixed01 Name=gpu Type=mi100 File=/dev/dri/renderD128
    NodeName=mixed01 Name=gpu Type=mi200 File=/dev/dri/renderD[129-130]
    NodeName=old01 Name=gpu File=/dev/nvidia[0-1]

    NodeName=l[01-02] Name=gpu Type=l40s File=/dev/nvidia[0-3]
    NodeName=l[01-02] Name=shard Count=16
    NodeName=v01 Name=gpu Type=v100 File=/dev/nvidia[0-2]
    NodeName=v01 Name=mps Count=300
    NodeName=mig01 Name=gpu Type=3g.40gb File=/dev/nvidia-caps/nvidia-cap21
    NodeName=mig01 Name=gpu Type=1g.10gb File=/dev/nvidia-caps/nvidia-cap[66,75,84,93]
    NodeName=cloud[01-04] Name=gpu Type=l4 File=/dev/nvidia[0-3]
    """;

    private DemoConfig() {}

    static ConfigSet files() {
        return ConfigSet.of(
                "/etc/slurm",
                ConfigFile.of(ConfigSet.SLURM, SLURM),
                ConfigFile.of(ConfigSet.GRES, GRES),
                ConfigFile.of(ConfigSet.CGROUP, "ConstrainDevices=yes\n"));
    }
}
