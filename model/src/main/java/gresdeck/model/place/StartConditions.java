package gresdeck.model.place;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Options that keep a job waiting whatever is free: --hold, --begin and --dependency. */
final class StartConditions {
    private static final Pattern DEPENDENCY = Pattern.compile("after(ok|notok|any|corr|burstbuffer)?((?::\\d{1,10})+)");

    private StartConditions() {}

    static boolean isFree(Request request) {
        return Stream.of("hold", "dependency", "begin").noneMatch(request::has)
                && !request.get("priority").equals("0");
    }

    static Optional<Placement> objection(Pool pool, JobNeeds needs) {
        Request request = needs.request;
        String partition = needs.partition.name();
        if (request.has("hold") || request.get("priority").equals("0")) {
            return Optional.of(
                    Placement.waits(partition, "JobHeldUser", "--hold keeps it waiting until it is released."));
        }
        if (request.has("dependency")) {
            List<Job> awaited = awaited(pool, request.get("dependency"));
            return Optional.of(
                    awaited.isEmpty()
                            ? Placement.unknown(
                                    partition,
                                    "Whether --dependency=" + Words.printable(request.get("dependency"))
                                            + " is met is not known.")
                            : Placement.waits(
                                    partition,
                                    "Dependency",
                                    "It depends on " + new Occupancy(awaited, false).names() + "."));
        }
        String begin = request.get("begin");
        if (begin.matches("(?i)|now(\\+0+\\D*)?")) {
            return Optional.empty();
        }
        // The cluster's time zone is not known, so a date within a day of now could lie on either side.
        int days = begin.matches("\\d{4}-\\d\\d-\\d\\d.*")
                ? compareDay(begin.substring(0, 10), pool.now)
                : begin.matches("(?i)now\\+.+|tomorrow|midnight|noon|teatime|fika|elevenses|\\d\\d?:\\d\\d(:\\d\\d)?("
                                + " ?[ap]m)?")
                        ? 1
                        : 0;
        return days < 0
                ? Optional.empty()
                : Optional.of(
                        days > 0
                                ? Placement.waits(
                                        partition,
                                        "BeginTime",
                                        "--begin keeps it waiting until " + Words.printable(begin) + ".")
                                : Placement.unknown(
                                        partition,
                                        "Whether --begin=" + Words.printable(begin)
                                                + " lies in the future is not known."));
    }

    private static int compareDay(String day, Instant now) {
        LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
        return day.compareTo(today.plusDays(1).toString()) > 0
                ? 1
                : day.compareTo(today.minusDays(1).toString()) < 0 ? -1 : 0;
    }

    /** The jobs that certainly keep it waiting. With ? between the terms, one that is met would do, so none is certain. */
    private static List<Job> awaited(Pool pool, String dependency) {
        List<Job> awaited = new ArrayList<>();
        for (String term : Words.items(dependency.matches("\\d+") ? "afterany:" + dependency : dependency)) {
            Matcher match = DEPENDENCY.matcher(term);
            for (String id : match.matches() ? match.group(2).substring(1).split(":") : new String[0]) {
                pool.cluster
                        .job(Long.parseLong(id))
                        .filter(job -> job.isPending() || (job.isOnNodes() && match.group(1) != null))
                        .ifPresent(awaited::add);
            }
        }
        return awaited;
    }
}
