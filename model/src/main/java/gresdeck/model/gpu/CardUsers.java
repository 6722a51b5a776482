package gresdeck.model.gpu;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.SlurmVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds the jobs that hold a card, or that Slurm has pointed at it. */
public final class CardUsers {
    private CardUsers() {}

    /** Such as "job 12 (alice)". Empty if no job can be using the card. */
    public static List<String> jobs(RunningConfig config, Node node, NodeScan scan, int index) {
        List<String> jobs = new ArrayList<>();
        for (Gpu gpu : node.gpus()) {
            if (gpu.index() == index) {
                jobs.addAll(0, holders(gpu));
            } else if (!constrainsDevices(config) && mayBeSentTo(config, scan, gpu.index(), index)) {
                holders(gpu)
                        .forEach(job -> jobs.add(job + ", which holds IDX " + gpu.index()
                                + " but may run on this card, as devices are not constrained"));
            }
        }
        return jobs;
    }

    /** CUDA numbers unlike cards fastest first unless the job says otherwise, so a job's number names no certain card. */
    public static boolean numbersAreUncertain(RunningConfig config, NodeScan scan) {
        return !constrainsDevices(config)
                && scan.cards().stream()
                                .filter(card -> card.vendor() == Card.Vendor.NVIDIA)
                                .map(Card::name)
                                .distinct()
                                .count()
                        > 1;
    }

    private static boolean constrainsDevices(RunningConfig config) {
        return config.get("TaskPlugin").contains("cgroup")
                && config.get("ConstrainDevices").equalsIgnoreCase("yes");
    }

    /** An unconfined job is told its IDX, and CUDA takes that for nvidia-smi's number. */
    private static boolean mayBeSentTo(RunningConfig config, NodeScan scan, int held, int index) {
        Card card = scan.gpu(index).card();
        return card != null
                && scan.gpu(index).instance() == null
                && !scan.gpu(held).file().contains("renderD")
                && (scan.hidesCards()
                        || scan.gpu(held)
                                .numberTold(config.version().orElse(SlurmVersion.NEWEST))
                                .equals(Integer.toString(card.index())));
    }

    private static List<String> holders(Gpu gpu) {
        return Stream.concat(
                        gpu.holders().stream().map(holder -> holder.job().mention()),
                        Stream.of("a job that this login cannot see")
                                .filter(job -> gpu.hasHiddenHolder() || gpu.use() == Gpu.Use.UNKNOWN))
                .toList();
    }
}
