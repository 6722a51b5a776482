package gresdeck.model.change.job;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.partitioningBy;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Names jobs as Slurm's programs do: 12, a whole array or heterogeneous job by its id, 8_3, 8_[1-5] or 100+1.
 *
 * @param part what follows the id; empty for all of the job
 */
public record JobSelector(long id, String part) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,10})(_\\d{1,7}|_\\[[\\d,:%-]+]|\\+\\d{1,3})?");
    private static final Pattern TASKS = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7})(?::([1-9]\\d{0,6}))?)?");

    /** They are separated by commas or spaces. */
    public static List<JobSelector> parse(String text) {
        List<JobSelector> selectors = Pattern.compile("(?:[^\\s,\\[]++|\\[[^\\]]*+]?)++")
                .matcher(text)
                .results()
                .map(word -> {
                    Matcher match = FORM.matcher(word.group());
                    if (!match.matches()) {
                        throw new BadInputException(
                                Words.quoted(word.group()) + " is not a job. Write 12, 12,14, 8_3, 8_[1-5] or 100+1.");
                    }
                    return new JobSelector(Long.parseLong(match.group(1)), requireNonNullElse(match.group(2), ""));
                })
                .distinct()
                .toList();
        if (selectors.isEmpty()) {
            throw new BadInputException("No job was named.");
        }
        return selectors;
    }

    /** A label that cannot be read stands for the job's own id. */
    static JobSelector of(Job job) {
        return FORM.matcher(job.label()).matches() ? parse(job.label()).get(0) : new JobSelector(job.id(), "");
    }

    public List<Job> in(List<Job> jobs) {
        String prefix = Long.toString(id);
        return jobs.stream()
                .filter(job ->
                        (job.id() == id && part.isEmpty()) || (job.label().startsWith(prefix) && covers(of(job))))
                .toList();
    }

    /** Never empty. */
    public List<Job> require(Cluster cluster) {
        List<Job> found = in(cluster.jobs());
        if (found.isEmpty()) {
            throw new BadInputException(
                    "Slurm shows this login no job " + this + ". It forgets a job a few minutes after its end.");
        }
        return found;
    }

    private boolean covers(JobSelector other) {
        return other.id == id
                && (part.isEmpty()
                        || ((isTasks() && other.isTasks())
                                ? tasks().intersects(other.tasks())
                                : part.equals(other.part)));
    }

    private boolean isTasks() {
        return part.startsWith("_");
    }

    private BitSet tasks() {
        BitSet tasks = new BitSet();
        TASKS.matcher(part.replaceFirst("%\\d+", "")).results().forEach(range -> {
            int last = Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)));
            int step = Integer.parseInt(requireNonNullElse(range.group(3), "1"));
            for (int task = Integer.parseInt(range.group(1)); task <= last; task += step) {
                tasks.set(task);
            }
        });
        return tasks;
    }

    /** What to give Slurm for exactly the named part of one record. An array's own id would mean all of its tasks. */
    String targetFor(Job job) {
        JobSelector own = of(job);
        if (!own.isTasks()) {
            return part.isEmpty() && own.id == id ? toString() : own.toString();
        }
        BitSet tasks = own.tasks();
        if (isTasks()) {
            tasks.and(tasks());
        }
        return own.id + "_"
                + (tasks.cardinality() == 1
                        ? Integer.toString(tasks.nextSetBit(0))
                        : "[" + Ranges.fold(tasks.stream().boxed().toList()) + "]");
    }

    /** Whether it names only some of the waiting tasks that share this record. */
    public boolean splits(Job job) {
        return isTasks() && covers(of(job)) && !others(job).isEmpty();
    }

    private BitSet others(Job job) {
        BitSet others = of(job).tasks();
        others.andNot(tasks());
        return others;
    }

    /** For estimates: the cluster with the named tasks in a record of their own, between those before and after them. */
    public Cluster apartIn(Cluster cluster) {
        AtomicLong lastId =
                new AtomicLong(cluster.jobs().stream().mapToLong(Job::id).max().orElse(0));
        List<Job> jobs = cluster.jobs().stream()
                .flatMap(job -> splits(job) ? parts(job, lastId) : Stream.of(job))
                .toList();
        return new Cluster(cluster.context(), cluster.nodes(), jobs, cluster.notes());
    }

    private Stream<Job> parts(Job job, AtomicLong lastId) {
        String named = targetFor(job);
        int first = parse(named).get(0).tasks().nextSetBit(0);
        String throttle = job.label().replaceFirst("^[^%]*(%\\d+)?.*", "$1");
        Map<Boolean, List<Integer>> isBefore =
                others(job).stream().boxed().collect(partitioningBy(task -> task < first));
        return Stream.concat(
                Stream.of(job.renamed(job.id(), named)),
                isBefore.entrySet().stream()
                        .filter(rest -> !rest.getValue().isEmpty())
                        .map(rest -> job.renamed(
                                lastId.incrementAndGet(), id + "_[" + Ranges.fold(rest.getValue()) + throttle + "]")));
    }

    /** Each of its tasks alone. */
    List<String> eachTask() {
        return tasks().stream().mapToObj(task -> id + "_" + task).toList();
    }

    @Override
    public String toString() {
        return id + part;
    }
}
