package gresdeck.model.cluster;

import gresdeck.model.text.Ranges;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What still runs on some nodes.
 *
 * @param hidden whether the nodes are busier than the visible jobs explain
 */
public record Occupancy(List<Job> jobs, boolean hidden) {
    public static Occupancy of(Cluster cluster, Collection<Node> nodes) {
        Map<Long, Job> jobs = new LinkedHashMap<>();
        boolean hidden = false;
        for (Node node : nodes) {
            List<Job> visible = cluster.jobsOn(node.name());
            visible.forEach(job -> jobs.put(job.id(), job));
            boolean busy = node.state().isBusy() || node.allocatedCpus() > 0;
            hidden |= (busy && visible.isEmpty())
                    || node.gpus().stream().anyMatch(Gpu::hasHiddenHolder)
                    || (cluster.config().lists("PrivateData", "jobs")
                            && visibleCpus(visible, node) < node.allocatedCpus());
        }
        return new Occupancy(List.copyOf(jobs.values()), hidden);
    }

    /** Only the jobs that hold a GPU or a share of one. A GPU whose use is unknown counts as held. */
    public static Occupancy ofGpus(Cluster cluster, Collection<String> nodes) {
        List<Node> known =
                nodes.stream().flatMap(name -> cluster.node(name).stream()).toList();
        List<Gpu> gpus = known.stream().flatMap(node -> node.gpus().stream()).toList();
        Map<Long, Job> jobs = new LinkedHashMap<>();
        gpus.forEach(
                gpu -> gpu.holders().forEach(holder -> jobs.put(holder.job().id(), holder.job())));
        // Slurm frees a completing job's GPUs while its processes may still be on them.
        nodes.stream()
                .flatMap(name -> cluster.jobsOn(name).stream())
                .filter(job ->
                        job.state().equals("COMPLETING") && !job.requestedGres().isEmpty())
                .forEach(job -> jobs.put(job.id(), job));
        boolean unknown = known.stream().anyMatch(node -> node.state().isBusy() && node.count(Gpu.Use.UNKNOWN) > 0);
        return new Occupancy(
                List.copyOf(jobs.values()), unknown || gpus.stream().anyMatch(Gpu::hasHiddenHolder));
    }

    private static int visibleCpus(List<Job> jobs, Node node) {
        return jobs.stream()
                .flatMap(job -> job.allocationOn(node.name()).stream())
                // JSON has no CPU ids, so such a job is assumed to account for all allocated CPUs.
                .mapToInt(allocation -> allocation.cpuIds().isEmpty()
                        ? node.allocatedCpus()
                        : Ranges.parseLeading(allocation.cpuIds()).size())
                .sum();
    }

    /** Without the jobs that have ended, and whose processes Slurm still waits for. */
    public Occupancy withoutCompleting() {
        return new Occupancy(jobs.stream().filter(job -> !job.isCompleting()).toList(), hidden);
    }

    public boolean isEmpty() {
        return jobs.isEmpty() && !hidden;
    }

    /** When the last job reaches its time limit, if every job has one and all are visible. */
    public Optional<Instant> emptyBy() {
        if (hidden || jobs.stream().anyMatch(job -> job.latestEnd().isEmpty())) {
            return Optional.empty();
        }
        return jobs.stream().flatMap(job -> job.latestEnd().stream()).max(Comparator.naturalOrder());
    }

    /** Such as "job 12 (alice), job 14 (bob)". */
    public String names() {
        List<String> names = new ArrayList<>(jobs.stream().map(Job::mention).toList());
        if (hidden) {
            names.add("jobs that this login cannot see");
        }
        return Words.some(names, 20);
    }

    /** Such as "2 jobs left · empty by 18:40 at the latest". */
    public String summary(Instant now) {
        return describe(now, " left", " at the latest");
    }

    /** Such as "2 jobs · empty by 18:40". */
    public String shortSummary(Instant now) {
        return describe(now, "", "");
    }

    private String describe(Instant now, String afterCount, String afterTime) {
        if (isEmpty()) {
            return "Empty";
        }
        if (hidden) {
            return jobs.isEmpty()
                    ? "Busy with jobs that this login cannot see"
                    : Words.count(jobs.size(), "job") + " left, and more that this login cannot see";
        }
        return Words.count(jobs.size(), "job") + afterCount + " · "
                + emptyBy()
                        .map(end -> "empty by " + Times.clock(end, now) + afterTime)
                        .orElse("no time limit bounds the wait");
    }
}
