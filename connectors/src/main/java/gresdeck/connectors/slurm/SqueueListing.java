package gresdeck.connectors.slurm;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An squeue listing without user-written text, used to detect fake job records. */
final class SqueueListing {
    static final SqueueListing UNKNOWN = new SqueueListing(null);
    static final String FORMAT = "%A|%u|%N";

    private record Row(String user, String nodeList) {}

    private final @Nullable Map<Long, Row> rows;

    private SqueueListing(@Nullable Map<Long, Row> rows) {
        this.rows = rows;
    }

    static SqueueListing parse(String listing) {
        Map<Long, Row> rows = new HashMap<>();
        listing.lines()
                .map(line -> line.split("\\|", -1))
                .filter(cells -> cells.length == 3)
                .forEach(cells -> rows.put(Values.number(cells[0].strip()), new Row(cells[1], cells[2])));
        return new SqueueListing(rows);
    }

    boolean isKnown() {
        return rows != null;
    }

    boolean mayContain(long id) {
        return id > 0 && (rows == null || rows.containsKey(id));
    }

    /** Keeps the candidates that match the listing. If none does, keeps all and marks them suspect. */
    List<Job> filterCandidates(List<Job> candidates) {
        if (rows == null) {
            return candidates;
        }
        List<Job> agreeing = candidates.stream().filter(this::agrees).toList();
        return agreeing.isEmpty()
                ? candidates.stream()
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
