package gresdeck.connectors.slurm;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.CutOffException;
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
 * Parses {@code scontrol -d show job}. Slurm prints job names and comments unescaped, so a user can fake any line or a
 * whole record. If a record is ambiguous, every interpretation is returned, to be checked against the GPUs that the
 * nodes report as used.
 */
final class JobText {
    private static final Pattern BEFORE_USER_ID =
            Pattern.compile("(?:\\s+(?:SLUID|HetJobIdSet|PackJobIdSet|OriginalSLUID)=\\S+)*+\\s*+$");

    private static final class Entry {
        final Map<String, String> header = new HashMap<>(8);
        final List<JobBlock> blocks = new ArrayList<>(1);
        int nameStart = -1;
        boolean hasTrailerWithoutBlock;

        @Nullable
        JobBlock last() {
            return blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
        }
    }

    private final String text;
    private final ZoneId zone;
    private final SqueueListing listing;
    private final Consumer<String> notes;
    private final List<Job> jobs = new ArrayList<>();
    private @Nullable Entry previous;
    private boolean earlierRecordsAreComplete = true;

    private JobText(String text, ZoneId zone, SqueueListing listing, Consumer<String> notes) {
        this.notes = notes;
        this.text = text;
        this.zone = zone;
        this.listing = listing;
    }

    /** Reports each skipped record to {@code notes}. */
    static List<Job> parse(String text, ZoneId zone, SqueueListing listing, Consumer<String> notes) {
        return new JobText(text, zone, listing, notes).read();
    }

    private List<Job> read() {
        Tokens tokens = new Tokens(text);
        Entry entry = null;
        while (tokens.next()) {
            String key = tokens.key();
            if (key.equals("JobId") && tokens.startsLine() && listing.mayContain(Values.number(tokens.value()))) {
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
            entry.hasTrailerWithoutBlock |= key.equals("StdIn") || key.equals("WorkDir");
        } else if (key.equals("JobName")) {
            entry.nameStart = tokens.valueStart();
        } else {
            entry.header.putIfAbsent(key.replace("PackJob", "HetJob"), tokens.value());
        }
    }

    private void refuseIfCutOff(Entry entry) {
        JobBlock block = entry.last();
        boolean endsLikeARecord =
                text.endsWith("\n\n") || entry.hasTrailerWithoutBlock || (block != null && block.hasFreeText());
        if (listing.isKnown() || (previous != null && endsLikeARecord)) {
            return;
        }
        String job = "job " + entry.header.get("JobId");
        if (entry.blocks.stream().allMatch(one -> one.get("JobState").isEmpty())) {
            throw new CutOffException("The record of " + job + " is cut off or shortened: it has no JobState.");
        }
        boolean expectsMoreFields = previous != null
                ? earlierRecordsAreComplete
                : block != null
                        && !block.get("SubmitTime").isEmpty()
                        && !block.get("Priority").isEmpty();
        if (!endsLikeARecord
                && expectsMoreFields
                && block != null
                && block.get("MinCPUsNode").isEmpty()) {
            throw new CutOffException("The text is cut off in the record of " + job + ".");
        }
    }

    private void finish(Entry entry) {
        Entry before = previous;
        JobBlock blockBefore = before == null ? null : before.last();
        // A record after an incomplete one may be part of that one's name or comment.
        boolean insideName = before != null
                && !before.hasTrailerWithoutBlock
                && (blockBefore == null || !blockBefore.hasFreeText())
                && earlierRecordsAreComplete
                && entry.blocks.stream().anyMatch(JobBlock::isIntact);
        boolean insideComment = blockBefore != null && blockBefore.endsInComment();
        List<Job> candidates = new ArrayList<>(1);
        for (JobBlock block : entry.blocks) {
            boolean plain = block.isIntact() && !insideName && !insideComment;
            if (insideName && before != null && blockBefore == null && block == entry.last() && !listing.isKnown()) {
                // The previous record has no fixed fields, so these may belong to it.
                read(before, block, Job.Evidence.SUSPECT).ifPresent(jobs::add);
            } else {
                read(entry, block, plain ? Job.Evidence.TEXT : Job.Evidence.SUSPECT)
                        .ifPresent(candidates::add);
            }
        }
        jobs.addAll(listing.filterCandidates(candidates));
        if (before == null && entry.last() != null) {
            earlierRecordsAreComplete = entry.blocks.stream().anyMatch(JobBlock::isIntact);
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
            // One user's malformed fake record must not break the whole map.
            if (previous == null && entry.blocks.size() == 1 && !listing.isKnown() && !block.hasFreeText()) {
                throw e;
            }
            notes.accept("A record of job " + Words.printable(entry.header.getOrDefault("JobId", ""))
                    + " was left out. " + e.getMessage());
            return Optional.empty();
        }
    }
}
