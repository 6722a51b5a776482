package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Rebuilds the sbatch options of a waiting job, as far as Slurm's record of the job shows them. */
public final class JobRequest {
    private final Job job;
    private final Map<String, String> options = new LinkedHashMap<>();

    private JobRequest(Job job) {
        this.job = job;
    }

    /** With its user, account and QOS where the cluster enforces them. */
    static Request withOwner(Job job, Cluster cluster) {
        RunningConfig config = cluster.config();
        Request request = asksForAllMemory(job, cluster) ? of(job).with("mem", "0") : of(job);
        return Submitter.isNeeded(config)
                ? request.with("uid", job.user())
                        .with("account", job.owner().account())
                        .with("qos", job.field("QOS"))
                : request;
    }

    /** Slurm also shows 0 where a job names no memory, and there is either no default or one for each GPU. */
    private static boolean asksForAllMemory(Job job, Cluster cluster) {
        Optional<Partition> partition = cluster.partition(job.partition().split(",", 2)[0]);
        Function<String, String> setting =
                key -> partition.map(one -> one.setting(key)).orElse("") + " "
                        + cluster.config().get(key);
        return job.field("MinMemoryNode").equals("0")
                && job.field("MemPerTres").isEmpty()
                && (setting.apply("DefMemPerCPU") + setting.apply("DefMemPerNode")).matches(".*[1-9].*")
                && (job.gpuRequest().isEmpty() || !setting.apply("JobDefaults").contains("DefMemPerGPU"));
    }

    public static Request of(Job job) {
        JobRequest request = new JobRequest(job);
        request.read();
        return new Request(request.options);
    }

    private void read() {
        put("partition", job.partition());
        put(Request.OWNER, job.user());
        options.put(Request.QUEUED, "");
        put("segment", field("SegmentSize").replaceFirst("^0$", ""));
        Stream<GresItem> perNode = Stream.concat(job.gresIn("TresPerNode"), job.gresIn("Gres"));
        put("gres", perNode.map(GresItem::toString).distinct().collect(joining(",")));
        put("gpus", gpus("TresPerJob"));
        put("gpus-per-task", gpus("TresPerTask"));
        put("gpus-per-socket", gpus("TresPerSocket"));
        // Slurm also shows 1 where the user gave no number.
        // Of a range it shows its guess as the least, and the true one only in the TRES.
        String least = job.isPending() ? job.tres().replaceFirst("^(?:.*,)?node=(\\d{1,6})(?:,.*)?$|.*", "$1") : "";
        boolean isGuess = !least.isEmpty()
                && JobNeeds.number(least) < JobNeeds.number(field("NumNodes").replaceFirst("-.*", ""));
        String nodes = field("NumNodes")
                .replaceFirst("^\\d+-", isGuess ? least + "-" : "$0")
                .replaceFirst("^(\\d+)-\\1$", "$1");
        put("nodes", field("NumNodes").equals("1") ? "" : nodes);
        put(
                "ntasks",
                (field("NumTasks").matches("[01]")
                                        || field("NumTasks").equals(nodes.replaceFirst("-.*", ""))
                                        || (isGuess
                                                && field("NumTasks")
                                                        .equals(field("NumNodes")
                                                                .replaceFirst("-.*", ""))))
                                && !has("gpus-per-task")
                        ? ""
                        : field("NumTasks"));
        put("ntasks-per-node", field("NtasksPerN:B:S:C").split(":")[0].replaceFirst("^0$", ""));
        put(
                "sockets-per-node",
                has("gpus-per-socket") ? field("ReqB:S:C:T").replaceFirst("^[^:]*:([^:]*).*", "$1") : "");
        put("cpus-per-gpu", field("CpusPerTres").replaceAll(".*[:=]", ""));
        put("cpus-per-task", has("cpus-per-gpu") || field("CPUs/Task").matches("[01]") ? "" : field("CPUs/Task"));
        String perGpu = field("MemPerTres").replaceAll(".*[:=]", "");
        if (!perGpu.isEmpty()) {
            put("mem-per-gpu", inWholeUnits(perGpu));
        } else if (!field("MinMemoryCPU").isEmpty()) {
            put("mem-per-cpu", inWholeUnits(field("MinMemoryCPU")));
        } else {
            put("mem", inWholeUnits(field("MinMemoryNode").replaceFirst("^0$", "")));
        }
        String[] layout = (field("ReqB:S:C:T") + ":::").split(":", -1);
        put("cores-per-socket", layout[2]);
        put("threads-per-core", layout[3]);
        // Slurm shows the CPUs of a node's tasks here too.
        long ofTasks = Math.max(1, JobNeeds.number(field("CPUs/Task")))
                * Math.max(1, JobNeeds.number(options.getOrDefault("ntasks-per-node", "")));
        put(
                "mincpus",
                JobNeeds.number(field("MinCPUsNode")) > ofTasks && !has("cpus-per-gpu") ? field("MinCPUsNode") : "");
        put("tmp", inWholeUnits(field("MinTmpDiskNode")));
        put("licenses", field("Licenses"));
        put("switches", field("Switches").matches("0+@.*") ? "" : field("Switches"));
        put("prefer", field("Prefer"));
        put("time-min", Times.isLimit(field("TimeMin")) ? field("TimeMin") : "");
        put("deadline", field("Deadline"));
        put("ntasks-per-gpu", field("NtasksPerTRES").replaceAll(".*:", ""));
        put("core-spec", field("CoreSpec"));
        put("thread-spec", field("ThreadSpec"));
        put("bb", field("BurstBuffer"));
        put("exclusive", field("OverSubscribe").matches("USER|MCS|TOPO") ? Words.lower(field("OverSubscribe")) : "");
        Map.of("Contiguous", "contiguous", "Reboot", "reboot")
                .forEach((key, option) ->
                        options.compute(option, (name, old) -> field(key).equals("1") ? "" : null));
        put("constraint", field("Features"));
        put("nodelist", field("ReqNodeList"));
        put("exclude", field("ExcNodeList"));
        put("reservation", field("Reservation"));
        if (job.request().containsKey("Exclusive")
                ? field("Exclusive").matches("NODE|YES")
                : field("OverSubscribe").equals("NO")) {
            options.put("exclusive", "");
        }
        Duration limit = job.timing().limit();
        String none = field(Job.UNLIMITED).isEmpty() ? "" : "UNLIMITED";
        put("time", limit == null ? none : Long.toString(limit.toMinutes()));
    }

    private String field(String key) {
        return job.field(key);
    }

    private String gpus(String key) {
        return job.gresIn(key)
                .filter(GresItem::isGpu)
                .map(item -> item.toString().substring("gpu:".length()))
                .collect(joining(","));
    }

    private boolean has(String option) {
        return options.containsKey(option);
    }

    private void put(String option, String value) {
        if (!value.isEmpty() && !value.equals("N/A") && !value.equals("*")) {
            options.put(option, value);
        }
    }

    /** scontrol prints 1536M as 1.50G, which sbatch does not take. */
    private static String inWholeUnits(String size) {
        int unit = size.matches("\\d{1,9}\\.\\d+[MGT]") ? "MGT".indexOf(size.charAt(size.length() - 1)) : -1;
        return unit < 0
                ? size
                : (long) Math.ceil(Double.parseDouble(size.substring(0, size.length() - 1)) * Math.pow(1024, unit))
                        + "M";
    }
}
