package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job asks for. Numbers are 0 where nothing was said. */
public final class Request {
    enum Per {
        NODE,
        JOB,
        TASK,
        SOCKET
    }

    /** So many of a GRES, of one type or any. */
    record Demand(String name, @Nullable String type, long count, Per per) {
        boolean isGpu() {
            return name.equals("gpu");
        }

        boolean isShared() {
            return name.equals("mps") || name.equals("shard");
        }

        String what() {
            return (type == null ? "" : Words.printable(type) + " ")
                    + (isGpu() ? "GPU" : name.equals("mps") ? "MPS share" : Words.printable(name));
        }
    }

    /** Stands among the options for the supposition that job_submit and cli_filter plugins change nothing. */
    public static final String NO_PLUGINS = "no plugins";

    /** Stands among the options for the user of a job that is in the queue. */
    static final String OWNER = "job owner";

    /** Stands among the options of a job that Slurm has already taken. */
    static final String QUEUED = "in the queue";

    /** Stands among the options for the groups of the user who submits. */
    public static final String GROUPS = "user groups";

    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9})(?:([KMGT])B?)?");

    final Map<String, String> options;
    final List<Demand> demands = new ArrayList<>();
    final int minNodes;
    final int maxNodes;
    final int tasks;
    final int tasksPerNode;
    final int socketsPerNode;
    final int cpusPerTask;
    final int cpusPerGpu;
    final int minCpus;
    final int segment;
    final int tasksPerCore;
    final OptionalLong memoryPerNode;
    final OptionalLong memoryPerCpu;
    final OptionalLong memoryPerGpu;
    final Constraint constraint;
    final Set<String> required;
    final Set<String> excluded;
    final boolean exclusive;
    final boolean bindsGpus;
    final Optional<Duration> time;
    final Optional<Duration> minTime;
    final int coresPerSocket;
    final int threadsPerCore;
    final long tmpMiB;

    /** Throws for a value that is malformed. What Slurm would refuse as a whole is the allocator's to say. */
    public Request(Map<String, String> written) {
        this.options = Collections.unmodifiableMap(OptionAliases.resolved(written));
        String[] nodes = get("nodes").split("-", 2);
        minNodes = number("nodes", nodes[0]);
        maxNodes = nodes.length > 1 ? number("nodes", nodes[1]) : minNodes;
        tasks = number("ntasks");
        tasksPerNode = number("ntasks-per-node");
        socketsPerNode = number("sockets-per-node");
        cpusPerTask = number("cpus-per-task");
        cpusPerGpu = number("cpus-per-gpu");
        minCpus = number("mincpus");
        segment = number("segment");
        tasksPerCore = number("ntasks-per-core");
        memoryPerNode = size("mem");
        memoryPerCpu = size("mem-per-cpu");
        memoryPerGpu = size("mem-per-gpu");
        constraint = new Constraint(get("constraint"));
        required = new LinkedHashSet<>(Hostlist.expand(get("nodelist")));
        excluded = new HashSet<>(Hostlist.expand(get("exclude")));
        exclusive = options.containsKey("exclusive") && get("exclusive").isEmpty();
        bindsGpus = get("gres-flags").contains("enforce-binding");
        time = options.containsKey("time") ? duration(get("time")) : Optional.empty();
        minTime = duration(get("time-min"));
        coresPerSocket = number("cores-per-socket");
        threadsPerCore = number("threads-per-core");
        tmpMiB = size("tmp").orElse(0);
        if (!get("gres").matches("(?i)|none")) {
            demand("gres", "", Per.NODE);
        }
        // Of two counts for each node, Slurm keeps that of --gres.
        if (demands.stream().noneMatch(Demand::isGpu)) {
            demand("gpus-per-node", "gpu:", Per.NODE);
        }
        demand("gpus-per-socket", "gpu:", Per.SOCKET);
        demand("gpus-per-task", "gpu:", Per.TASK);
        demand("gpus", "gpu:", Per.JOB);
    }

    public static Request parse(String text) {
        return new Request(SubmitOptions.parse(text));
    }

    String get(String option) {
        return options.getOrDefault(option, "");
    }

    /** Empty if none is named. */
    public String user() {
        return has(OWNER) ? get(OWNER) : get("uid");
    }

    long gpus(Per per) {
        return demands.stream()
                .filter(demand -> demand.isGpu() && demand.per() == per)
                .mapToLong(Demand::count)
                .sum();
    }

    /** sbatch takes a number of nodes for so many tasks too, unless only -c is said of the tasks. 0 if nothing tells. */
    long impliedTasks() {
        boolean byNodes = minNodes == maxNodes && (tasksPerNode > 0 || cpusPerTask == 0);
        return tasks > 0 || !byNodes ? tasks : (long) minNodes * Math.max(1, tasksPerNode);
    }

    /** Slurm tries the preferred features first. */
    List<Request> alternatives() {
        if (has("prefer")) {
            Request plain = with("prefer", null);
            return Stream.of(plain.with("constraint", get("prefer")), plain)
                    .flatMap(one -> one.alternatives().stream())
                    .toList();
        }
        return constraint.alternatives.isEmpty()
                ? List.of(this)
                : constraint.alternatives.stream()
                        .map(one -> with("constraint", one))
                        .toList();
    }

    /** Null removes the option. */
    public Request with(String option, @Nullable String value) {
        Map<String, String> changed = new LinkedHashMap<>(options);
        changed.compute(option, (name, old) -> value);
        return new Request(changed);
    }

    private int number(String option) {
        return number(option, get(option));
    }

    private int number(String option, String text) {
        if (!options.containsKey(option)) {
            return 0;
        }
        if (!text.matches("0*[1-9]\\d{0,6}")) {
            throw malformed(option, "a whole number above 0");
        }
        return Integer.parseInt(text);
    }

    private OptionalLong size(String option) {
        Matcher match = SIZE.matcher(get(option));
        if (!options.containsKey(option)) {
            return OptionalLong.empty();
        }
        if (!match.matches()) {
            throw malformed(option, "a size in whole numbers, such as 32G or 1500M");
        }
        return OptionalLong.of((long) Math.ceil(Long.parseLong(match.group(1))
                * Math.pow(1024, "kmgt".indexOf(Words.lower(requireNonNullElse(match.group(2), "m"))) - 1)));
    }

    /** Empty for no limit. */
    static Optional<Duration> duration(String text) {
        if (!Times.isLimit(text)) {
            throw new BadInputException(Words.quoted("--time=" + text) + " needs a time, such as 90, 1:30:00 or 2-0.");
        }
        return Times.limit(text);
    }

    private void demand(String option, String prefix, Per per) {
        for (String text : options.containsKey(option) ? get(option).split(",", -1) : new String[0]) {
            String written = prefix + text.replaceFirst("^gres[:/]", "");
            if (!written.matches("[\\w.-]+(:[\\w.-]+)?(:\\d{1,9}[KMGkmg]?)?") || written.matches(".*:-\\d+")) {
                throw malformed(
                        option,
                        prefix.isEmpty() ? "name[:type][:count], such as gpu:a100:2" : "[type:]count, such as a100:2");
            }
            GresItem item = GresText.parse(written).get(0);
            if (item.count() > 0) {
                demands.add(new Demand(item.name(), item.type(), item.count(), per));
            }
        }
    }

    private BadInputException malformed(String option, String expected) {
        return new BadInputException(Words.quoted("--" + option + "=" + get(option)) + " needs " + expected + ".");
    }

    public boolean has(String option) {
        return options.containsKey(option);
    }

    /** As options for sbatch. */
    @Override
    public String toString() {
        return Words.printable(options.entrySet().stream()
                .filter(option -> !option.getKey().contains(" "))
                .map(option -> "--" + option.getKey() + (option.getValue().isEmpty() ? "" : "=" + option.getValue()))
                .collect(joining(" ")));
    }
}
