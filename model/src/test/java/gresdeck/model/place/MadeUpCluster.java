package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.join.ConfiguredCluster;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Clusters and requests of many shapes, from a seed. */
final class MadeUpCluster {
    private MadeUpCluster() {}

    static Pool pool(Random random, int nodes, int kinds) {
        StringBuilder slurm = new StringBuilder("GresTypes=gpu,shard,mps\n");
        StringBuilder gres = new StringBuilder();
        for (int kind = 0; kind < kinds; kind++) {
            String names = "NodeName=k" + kind + "n[1-" + nodes / kinds + "] ";
            int cores = 2 + random.nextInt(15);
            int half = 1 + random.nextInt(4);
            String shares =
                    List.of("", ",shard:" + 8 * half, ",mps:" + 200 * half).get(kind % 3);
            slurm.append(names + "Sockets=2 CoresPerSocket=" + cores + " ThreadsPerCore=" + (1 + random.nextInt(2))
                    + " RealMemory=" + (32_000 << random.nextInt(4)) + " Weight=" + (1 + random.nextInt(3))
                    + " Features=f" + kind % 2 + " Gres=gpu:a:" + half + ",gpu:b:" + half + shares + "\n");
            boolean bound = random.nextBoolean();
            gres.append(names + "Name=gpu Type=a File=/dev/nvidia[0-" + (half - 1) + "]"
                    + (bound ? " Cores=0-" + (cores - 1) : "") + "\n");
            gres.append(names + "Name=gpu Type=b File=/dev/nvidia[" + half + "-" + (2 * half - 1) + "]"
                    + (bound ? " Cores=" + cores + "-" + (2 * cores - 1) : "") + "\n");
        }
        ConfigSet files = ConfigSet.of(
                "",
                ConfigFile.of("slurm.conf", slurm + "PartitionName=p Nodes=ALL\n"),
                ConfigFile.of("gres.conf", gres.toString()));
        RunningConfig config = new RunningConfig(Map.of(
                "SLURM_VERSION",
                random.nextBoolean() ? "22.05" : "26.05",
                "SelectTypeParameters",
                "CR_CORE_MEMORY" + (random.nextBoolean() ? "" : ",MULTIPLE_SHARING_GRES_PJ"),
                "DefMemPerCPU",
                "500"));
        Cluster.Context context = new Cluster.Context(
                Instant.EPOCH, config, List.of(new Partition("p", Map.of("Default", "YES"))), List.of(), true);
        List<Node> idle = ConfiguredCluster.of(files, Instant.EPOCH).nodes().stream()
                .map(node -> node.withState(NodeState.parse("IDLE"), null))
                .toList();
        return Pool.of(ClusterAssembler.assemble(context, idle, List.of()), files.nodes());
    }

    static Request request(Random random) {
        int n = 1 + random.nextInt(4);
        List<String> gpus = List.of(
                "--gres=gpu:" + n,
                "--gres=gpu:a:1,gpu:b:" + n,
                "--gres=gpu:1,gpu:a:1",
                "--gpus=" + 3 * n,
                "--gpus=a:" + n + ",b:2",
                "-N2 --gpus-per-node=" + n,
                "-N1-3 --gpus=4",
                "-n" + n + " --gpus-per-task=" + (1 + n % 2),
                "--sockets-per-node=2 --gpus-per-socket=1",
                "--gres=shard:" + n,
                "--gres=mps:" + 30 * n,
                "-n" + 5 * n,
                "-N2 --ntasks-per-node=" + n + " --gpus=3",
                "--gres=gpu:1 --gres-flags=enforce-binding");
        return Request.parse(Stream.of(
                        gpus,
                        List.of("", "", "-c" + n, "--cpus-per-gpu=" + n, "--exclusive"),
                        List.of("", "", "--mem=" + 5 * n + "G", "--mem-per-cpu=2G", "--mem-per-gpu=6G", "--mem=0"),
                        List.of("", "", "-C f1", "-C 'f0|f1'"))
                .map(choices -> choices.get(random.nextInt(choices.size())))
                .collect(joining(" ")));
    }
}
