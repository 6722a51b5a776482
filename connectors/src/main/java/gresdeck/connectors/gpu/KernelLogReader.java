package gresdeck.connectors.gpu;

import gresdeck.model.kernel.KernelLog;
import gresdeck.model.kernel.LogTimes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gathers one node's kernel log from its scans. Each scan brings only what is new. */
final class KernelLogReader {
    private static final int MAX_LINES = 80_000;
    private static final Pattern OF_A_JOB = Pattern.compile("Xid \\([^)]*\\): (13|31|43|45),|amdgpu.*(page|VM_L2)");
    private static final String CURSOR = "-- cursor: ";

    /** A new slurmd may mean a new boot, and so a new log. */
    final @Nullable Instant slurmdStart;

    private final List<String> lines = new ArrayList<>();
    private String cursor = "";
    private @Nullable Instant boot;
    private KernelLog log = KernelLog.QUIET;
    private boolean isCut;
    private int revision;

    KernelLogReader(@Nullable Instant slurmdStart) {
        this.slurmdStart = slurmdStart;
    }

    synchronized String cursor() {
        return cursor;
    }

    /** It rises whenever lines have come. */
    synchronized int revision() {
        return revision;
    }

    /** A cursor that root got is of no use to the login, which would take an empty answer for a quiet log. */
    volatile boolean needsRoot;

    synchronized KernelLog add(ScanOutput output, Instant now) {
        List<String> fresh = new ArrayList<>(
                output.get(output.has("journal") ? "journal" : "dmesg").lines().toList());
        isCut |= fresh.remove("-- cut");
        if (fresh.contains("-- failed")) {
            cursor = "";
            return withGap("journalctl failed.");
        }
        if (output.has("journal")) {
            if (!fresh.isEmpty() && fresh.get(fresh.size() - 1).startsWith(CURSOR)) {
                cursor = fresh.remove(fresh.size() - 1).substring(CURSOR.length());
            }
        } else if (!fresh.isEmpty()) {
            cursor = fresh.remove(0);
            if (fresh.size() >= 2) {
                double date = NvidiaSmi.number(fresh.remove(0)).orElse(0);
                double uptime = NvidiaSmi.number(fresh.remove(0)).orElse(0);
                boot = Objects.requireNonNullElse(boot, Instant.ofEpochMilli((long) ((date - uptime) * 1000)));
            }
        } else {
            return withGap(
                    output.get("kernel denied").contains("not found")
                            ? "The node has no dmesg."
                            : "Use sudo, or add the login to the group systemd-journal.");
        }
        fresh.removeIf(String::isBlank);
        if (!fresh.isEmpty()) {
            // dmesg gives its whole buffer again, without the lines that have left it.
            lines.removeAll(Set.copyOf(fresh));
            lines.addAll(fresh);
            lines.subList(0, Math.max(0, lines.size() - MAX_LINES / 2))
                    .removeIf(line ->
                            lines.size() > MAX_LINES && OF_A_JOB.matcher(line).find());
            isCut |= lines.size() > MAX_LINES;
            lines.subList(Math.min(lines.size(), MAX_LINES), lines.size()).clear();
            log = KernelLog.parse(lines.stream(), new LogTimes(ZoneOffset.UTC, now, boot));
            revision++;
        }
        return isCut
                ? log.withGap("The kernel log has so many lines of the driver that the latest were not read.")
                : log;
    }

    synchronized KernelLog withGap(String why) {
        return log.withGap("The kernel log could not be read. " + why);
    }
}
