package gresdeck.connectors.slurm;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The jobs that exist, from an squeue listing that holds no user-written text. It unmasks imitated records. */
final class Roster {
    static final Roster UNKNOWN = new Roster(null);
    static final String FORMAT = "%A|%u|%N";

    private record Row(String user, String nodeList) {}

    private final @Nullable Map<Long, Row> rows;

    private Roster(@Nullable Map<Long, Row> rows) {
        this.rows = rows;
    }

    static Roster parse(String listing) {
        Map<Long, Row> rows = new HashMap<>();
        listing.lines()
                .map(line -> line.split("\\|", -1))
                .filter(cells -> cells.length == 3)
                .forEach(cells -> rows.put(Values.number(cells[0].strip()), new Row(cells[1], cells[2])));
        return new Roster(rows);
    }

    boolean isKnown() {
        return rows != null;
    }

    boolean mayList(long id) {
        return id > 0 && (rows == null || rows.containsKey(id));
    }

    /** Keeps the readings of one record that agree with the listing; if none does, they all stay, as suspect. */
    List<Job> narrow(List<Job> readings) {
        if (rows == null) {
            return readings;
        }
        List<Job> agreeing = readings.stream().filter(this::agrees).toList();
        return agreeing.isEmpty()
                ? readings.stream()
                        .map(job -> job.withEvidence(Job.Evidence.SUSPECT))
                        .toList()
                : agreeing;
    }

    private boolean agrees(Job job) {
        Row row = requireNonNull(rows).get(job.id());
        // A job may have started or ended between the two commands.
        return row != null
                && row.user().equals(job.user())
                && (!job.state().equals("RUNNING")
                        || row.nodeList().isEmpty()
                        || row.nodeList().equals(job.nodeList()));
    }
}
