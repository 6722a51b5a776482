package gresdeck.connectors.slurm;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code scontrol -d show job}.
 *
 * <p>Slurm prints a job's name before its fixed fields and its comment after them, both raw, so a user can imitate any
 * line or a whole record. Where that leaves several readings of a job, all are returned, and the nodes' own counts decide.
 */
final class JobText {
    private static final Pattern BEFORE_USER_ID =
            Pattern.compile("(?:\\s+(?:SLUID|HetJobIdSet|PackJobIdSet|OriginalSLUID)=\\S+)*+\\s*+$");

    private static final class Entry {
        final Map<String, String> header = new HashMap<>(8);
        final List<JobBlock> blocks = new ArrayList<>(1);
        int nameStart = -1;
        boolean hasStrayFields;

        @Nullable
        JobBlock last() {
            return blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
        }
    }

    private final String text;
    private final ZoneId zone;
    private final Roster roster;
    private final Consumer<String> notes;
    private final List<Job> jobs = new ArrayList<>();
    private @Nullable Entry previous;
    private boolean earlierRecordsAreWhole = true;

    private JobText(String text, ZoneId zone, Roster roster, Consumer<String> notes) {
        this.notes = notes;
        this.text = text;
        this.zone = zone;
        this.roster = roster;
    }

    /** The notes are told of each record that was left out. */
    static List<Job> parse(String text, ZoneId zone, Roster roster, Consumer<String> notes) {
        return new JobText(text, zone, roster, notes).read();
    }

    private List<Job> read() {
        Tokens tokens = new Tokens(text);
        Entry entry = null;
        while (tokens.next()) {
            String key = tokens.key();
            if (key.equals("JobId") && tokens.startsLine() && roster.mayList(Values.number(tokens.value()))) {
                if (entry != null) {
                    finish(entry);
                }
                entry = new Entry();
            }
            if (entry != null && !key.isEmpty()) {
                add(entry, key, tokens);
            }
        }
        if (entry != null) {
            refuseIfCutOff(entry);
            finish(entry);
        }
        return jobs;
    }

    private static void add(Entry entry, String key, Tokens tokens) {
        JobBlock block = entry.last();
        if (key.equals("UserId") || (block == null && key.equals("JobState"))) {
            block = new JobBlock(tokens.start());
            entry.blocks.add(block);
        }
        if (block != null) {
            block.add(key, tokens);
        } else if (entry.nameStart >= 0) {
            entry.hasStrayFields |= key.equals("StdIn") || key.equals("WorkDir");
        } else if (key.equals("JobName")) {
            entry.nameStart = tokens.valueStart();
        } else {
            entry.header.putIfAbsent(key.replace("PackJob", "HetJob"), tokens.value());
        }
    }

    private void refuseIfCutOff(Entry entry) {
        JobBlock block = entry.last();
        boolean endsLikeARecord =
                text.endsWith("\n\n") || entry.hasStrayFields || (block != null && block.hasFreeText());
        if (roster.isKnown() || (previous != null && endsLikeARecord)) {
            return;
        }
        String job = "job " + entry.header.get("JobId");
        if (entry.blocks.stream().allMatch(one -> one.get("JobState").isEmpty())) {
            throw new BadInputException("The record of " + job + " is cut off or shortened: it has no JobState.");
        }
        boolean shouldGoOn = previous != null
                ? earlierRecordsAreWhole
                : block != null
                        && !block.get("SubmitTime").isEmpty()
                        && !block.get("Priority").isEmpty();
        if (!endsLikeARecord
                && shouldGoOn
                && block != null
                && block.get("MinCPUsNode").isEmpty()) {
            throw new BadInputException("The text is cut off in the record of " + job + ".");
        }
    }

    private void finish(Entry entry) {
        Entry before = previous;
        JobBlock blockBefore = before == null ? null : before.last();
        // A record that follows an unfinished one may lie inside that one's name or comment.
        boolean insideName = before != null
                && !before.hasStrayFields
                && (blockBefore == null || !blockBefore.hasFreeText())
                && earlierRecordsAreWhole
                && entry.blocks.stream().anyMatch(JobBlock::isIntact);
        boolean insideComment = blockBefore != null && blockBefore.endsInComment();
        List<Job> readings = new ArrayList<>(1);
        for (JobBlock block : entry.blocks) {
            boolean plain = block.isIntact() && !insideName && !insideComment;
            if (insideName && before != null && blockBefore == null && block == entry.last() && !roster.isKnown()) {
                // Its fixed fields are missing, so these are the fields of the record before.
                read(before, block, Job.Evidence.SUSPECT).ifPresent(jobs::add);
            } else {
                read(entry, block, plain ? Job.Evidence.TEXT : Job.Evidence.SUSPECT)
                        .ifPresent(readings::add);
            }
        }
        jobs.addAll(roster.narrow(readings));
        if (before == null && entry.last() != null) {
            earlierRecordsAreWhole = entry.blocks.stream().anyMatch(JobBlock::isIntact);
        }
        previous = entry;
    }

    private Optional<Job> read(Entry entry, JobBlock block, Job.Evidence evidence) {
        if (block.get("JobState").isEmpty()) {
            return Optional.empty();
        }
        String name = entry.nameStart < 0
                ? ""
                : BEFORE_USER_ID
                        .matcher(text.substring(entry.nameStart, Math.min(block.start, entry.nameStart + 4096)))
                        .replaceFirst("");
        try {
            return Optional.of(block.toJob(entry.header, name, evidence, zone));
        } catch (BadInputException e) {
            // One user's malformed imitation must not take the map away from the admin.
            if (previous == null && entry.blocks.size() == 1 && !roster.isKnown() && !block.hasFreeText()) {
                throw e;
            }
            notes.accept("A record of job " + Words.printable(entry.header.getOrDefault("JobId", ""))
                    + " was left out. " + e.getMessage());
            return Optional.empty();
        }
    }
}
