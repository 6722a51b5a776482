package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The demo's queue. */
final class DemoJobs {
    /** User, name, hours left, then either nodes and GRES for each node, or a wait reason, partition and request. */
    private static final String QUEUE = """
            alice llm-pretrain 70 h[01-04] gpu:h100:8(IDX:0-7)
            bob vit-large 31 h[05-06] gpu:h100:4(IDX:0-3)
            chen diffusion-xl 9 h[05-06] gpu:h100:2(IDX:4-5)
            dana protein-fold 15 h05 gpu:h100:2(IDX:6-7)
            emre preprocess 4 h07 gpu:h100:1(IDX:0)
            bob rlhf-reward 22 h[08-09] gpu:h100:4(IDX:4-7)
            farah speech-finetune 6 h08 gpu:h100:4(IDX:0-3)
            dana docking 40 h[09-10] gpu:h100:2(IDX:2-3)
            chen video-tokenizer 18 h[10-12] gpu:h100:4(IDX:4-7)
            emre graph-embed 3 h[10-11] gpu:h100:2(IDX:0-1)
            alice eval-suite 2 h11 gpu:h100:2(IDX:2-3)
            farah weather-model 55 h[12-13] gpu:h100:4(IDX:0-3)
            bob ablation 7 h13 gpu:h100:3(IDX:4-6)
            dana md-run 5 h14 gpu:h100:2(IDX:0-1)
            emre tokenizer 1 h15 gpu:h100:2(IDX:0,4)
            dana cryo-em 26 a[01-02] gpu:a100:2(IDX:0-1)
            alice distil 12 a[01-02] gpu:a100:2(IDX:2-3)
            chen segment 8 a03 gpu:a100:1(IDX:0)
            bob resnet-sweep 3 a03 gpu:a100:2(IDX:2-3)
            farah lattice-qcd 44 a04 gpu:a100:4(IDX:0-3)
            chen nerf 10 a06 gpu:a100:3(IDX:0-2)
            bob port-check 2 mixed01 gpu:a100:1(IDX:0),gpu:gv100:1(IDX:3)
            emre rocm-bench 5 mixed01 gpu:mi200:2(IDX:6-7)
            farah legacy-cfd 20 old01 gpu:1(IDX:0)
            alice notebook 6 l01 shard:1(1/4,0/4,0/4,0/4)
            bob notebook 3 l01 shard:2(2/4,0/4,0/4,0/4)
            chen notebook 7 l01 shard:1(0/4,1/4,0/4,0/4)
            dana inference 11 l01 shard:4(0/4,0/4,4/4,0/4)
            emre notebook 2 l02 shard:3(3/4,0/4,0/4,0/4)
            farah render 4 l02 gpu:l40s:1(IDX:2)
            bob mps-sweep 1 v01 mps:50(50/100,0/100,0/100)
            dana mps-fit 2 v01 mps:25(25/100,0/100,0/100)
            alice debug 1 v01 gpu:v100:1(IDX:1)
            chen course-lab 3 mig01 gpu:3g.40gb:1(IDX:0)
            emre course-lab 3 mig01 gpu:1g.10gb:2(IDX:2-3)
            farah burst-eval 2 cloud01 gpu:l4:3(IDX:0-2)
            dana genome-align 14 cpu01 (null)
            alice llm-pretrain-2 72 Resources train gpu:h100:8
            bob vit-huge 48 Priority train gpu:h100:8
            chen mps-grid 4 Resources interactive mps:50
            farah weather-eval 6 Dependency batch gpu:a100:2
            dana virtual-screen 12 AssocGrpGRES batch gpu:a100:2
            chen deadline-run 60 QOSMaxWallDurationPerJobLimit batch gpu:a100:1
            """;

    private static final int CPUS_PER_GPU = 4;

    private DemoJobs() {}

    static List<Job> jobs(List<Node> nodes, Instant now) {
        Map<String, Node> byName = nodes.stream().collect(Collectors.toMap(Node::name, node -> node));
        Map<String, Integer> nextCpu = new HashMap<>();
        List<Job> jobs = new ArrayList<>();
        for (String line : QUEUE.lines().toList()) {
            String[] cells = line.split(" ");
            long id = 4801L + jobs.size();
            Job.Owner owner = DemoAccounting.owner(cells[0]);
            // The short jobs end within minutes, so that there is something to watch.
            long hours = Long.parseLong(cells[2]);
            Duration left = hours <= 6 && cells.length < 6
                    ? Duration.ofMinutes(hours + 1)
                    : Duration.ofHours(hours).plusMinutes(id * 7 % 60);
            Instant start = now.minus(Duration.ofMinutes(20 + id * 37 % 600));
            if (cells.length == 6) {
                jobs.add(new Job(
                        id,
                        Long.toString(id),
                        cells[1],
                        owner,
                        cells[4],
                        "PENDING",
                        cells[3],
                        new Job.Timing(start, null, null, left),
                        "",
                        List.of(),
                        DemoAccounting.completed(
                                Map.of(
                                        "TresPerNode",
                                        "gres/" + cells[5],
                                        "NumNodes",
                                        cells[5].startsWith("mps") ? "1" : "2"),
                                cells[1],
                                cells[0]),
                        Job.Evidence.EXACT));
                continue;
            }
            List<GresItem> gres = GresText.parse(cells[4]);
            int units = (int) Math.max(
                    1,
                    gres.stream()
                            .filter(GresItem::isGpu)
                            .mapToLong(GresItem::count)
                            .sum());
            int cpus = gres.isEmpty() ? 96 : units * CPUS_PER_GPU;
            List<Allocation> allocations = new ArrayList<>();
            for (String name : Hostlist.expand(cells[3])) {
                Capacity capacity = requireNonNull(byName.get(name)).capacity();
                int end = nextCpu.merge(name, cpus, Integer::sum);
                // One job requests no memory, so it gets all of the node's.
                long memory = cells[1].equals("preprocess")
                        ? capacity.memoryMiB()
                        : capacity.memoryMiB() * cpus / capacity.cpus();
                allocations.add(new Allocation(name, (end - cpus) + "-" + (end - 1), memory, gres));
            }
            String request = gres.stream().map(item -> "gres/" + item).collect(joining(","));
            jobs.add(new Job(
                    id,
                    Long.toString(id),
                    cells[1],
                    owner,
                    requireNonNull(byName.get(allocations.get(0).node()))
                            .partitions()
                            .get(0),
                    "RUNNING",
                    "",
                    new Job.Timing(start, start, now.plus(left), Duration.between(start, now.plus(left))),
                    cells[3],
                    allocations,
                    DemoAccounting.completed(
                            Map.of("TresPerNode", request, "NumNodes", Integer.toString(allocations.size())),
                            cells[1],
                            cells[0]),
                    Job.Evidence.EXACT));
        }
        return jobs;
    }
}
