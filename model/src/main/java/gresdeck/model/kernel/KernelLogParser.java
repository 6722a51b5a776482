package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a kernel log line by line. Only the start of a message counts, since the rest may hold a user's process name. */
final class KernelLogParser {
    private static final int MAX_LINE = 1000;
    private static final int SAMPLE_LINES = 3;
    private static final Duration BURST_GAP = Duration.ofMinutes(3);
    private static final String BOOT = "Linux version ";
    private static final String PCI = "(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2})(?:\\.\\d)?";

    private static final Pattern LINE = Pattern.compile(
            "\\s*(?:(?!kernel:|NVRM:)(?<node>[\\w.-]+): +|[\\w./-]*/[\\w.-]+:)?" // clush or grep
                    + "(?<prefix>(?:\\w+ *:\\w+ *: |<\\d+>|\\d+,\\d+,\\d+,[^;]{1,40};)?" // dmesg --decode, --raw, or
                    // /dev/kmsg
                    + "(?:(?:\\[[^]]{1,40}]|(?:\\w{3} )?\\d{4}-\\d\\d-\\d\\d[T ][\\d:.,+Z-]+(?: [A-Z]{3,5}(?="
                    + " \\S+ kernel:))?|\\w{3} +\\d\\d? [\\d:.]{8,18}|\\d{10}\\.\\d+)"
                    + " *(?:(?<host>\\w[\\w.-]*) )?)?"
                    + "(?:kernel: *)?(?:\\[[ \\w.]{1,20}] *){0,2})"
                    + "(?<message>(?:NVRM|gresdeck|nvidia-nvswitch\\d+): .*|" + BOOT + ".*)",
            Pattern.DOTALL);
    // The comma shows that the number is whole.
    private static final Pattern XID =
            Pattern.compile("NVRM: Xid \\((?:PCI:)?" + PCI + "(?: GPU-I:(\\d{1,3}))?(?: GPU-CI:\\d+)?\\): (\\d{1,4}),");
    private static final Pattern SXID =
            Pattern.compile("nvidia-nvswitch\\d+: SXid \\(PCI:" + PCI + "\\): (\\d{1,6}), (Fatal|Non-fatal)");
    private static final Pattern IDENTITY =
            Pattern.compile("NVRM: GPU at (?:PCI:)?" + PCI + ": (GPU-[\\p{XDigit}-]{36})");
    private static final Pattern SERIAL = Pattern.compile("NVRM: GPU Board Serial Number: (\\w+)");
    private static final Pattern LOSS =
            Pattern.compile("NVRM: GPU (?:at )?" + PCI + ":? (?:GPU )?has fallen off the bus");
    private static final Pattern SUBJECT = Pattern.compile("NVRM: The NVIDIA GPU " + PCI);
    private static final Pattern RESET = Pattern.compile(KernelLog.RESET_MARK + PCI);

    /** A card, or with an empty address all switches of a host. */
    private record Device(String host, String pci) {}

    private static final class Run {
        final KernelEvent first;
        final Map<String, Integer> counts = new LinkedHashMap<>();
        final List<String> sample = new ArrayList<>();
        KernelEvent worst;
        Optional<Duration> last = Optional.empty();
        boolean pending = true;

        Run(KernelEvent first) {
            this.first = first;
            worst = first;
        }
    }

    private final LogTimes times;
    private final List<KernelEvent> events = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private final Map<Device, Run> open = new HashMap<>();
    private final Map<String, Map<Device, List<Run>>> pendingByHost = new HashMap<>();
    private final Map<Device, String> uuids = new HashMap<>();
    private final Map<Device, String> serials = new HashMap<>();
    private Device identified = new Device("", "");

    /** The first of the three lines in which the driver reports a loss without an Xid. */
    private @Nullable Matcher subject;

    KernelLogParser(LogTimes times) {
        this.times = times;
    }

    void read(String text) {
        if (!text.contains("NVRM: ")
                && !text.contains("SXid")
                && !text.contains(KernelLog.RESET_MARK)
                && !text.contains(BOOT)) {
            return;
        }
        Matcher line = LINE.matcher(text.substring(0, Math.min(text.length(), MAX_LINE)));
        if (!line.matches()) {
            return;
        }
        String message = line.group("message");
        ifStarts(XID, message, xid -> readXid(line, xid));
        ifStarts(
                SXID,
                message,
                sxid -> add(
                        line,
                        KernelEvent.Kind.SXID,
                        Integer.parseInt(sxid.group(2)),
                        sxid.group(1),
                        -1,
                        Meaning.ofSwitch(sxid.group(3).equals("Fatal"))));
        ifStarts(IDENTITY, message, card -> {
            identified = device(line, card.group(1));
            uuids.put(identified, card.group(2));
        });
        ifStarts(SERIAL, message, serial -> serials.put(identified, serial.group(1)));
        ifStarts(LOSS, message, loss -> addLoss(line, loss.group(1)));
        ifStarts(RESET, message, reset -> clear(device(line, reset.group(1)), Cure.RESET));
        ifStarts(SUBJECT, message, card -> subject = line);
        Matcher lost = subject;
        if (lost != null && message.contains("fallen off the bus and is not responding")) {
            ifStarts(SUBJECT, lost.group("message"), card -> addLoss(lost, card.group(1)));
            subject = null;
        } else if (message.startsWith(BOOT)) {
            List.copyOf(pendingOn(hostOf(line)).keySet()).forEach(device -> {
                clear(device, Cure.SERVICE);
                uuids.remove(device);
                serials.remove(device);
            });
        }
    }

    private void readXid(Matcher line, Matcher xid) {
        int code = Integer.parseInt(xid.group(3));
        String message = line.group("message");
        add(
                line,
                KernelEvent.Kind.XID,
                code,
                xid.group(1),
                xid.group(2) == null ? -1 : Integer.parseInt(xid.group(2)),
                Meaning.ofXid(code, message));
        if (code == 154 && Meaning.recoveryAction(message).equals("None")) {
            clear(device(line, xid.group(1)), Cure.RESET);
        }
    }

    /** After Xid 79, the driver says the same again. */
    private void addLoss(Matcher line, String pci) {
        Run run = open.get(device(line, pci));
        if (run == null || !run.counts.containsKey("Xid 79")) {
            add(line, KernelEvent.Kind.LOSS, 0, pci, -1, Meaning.OFF_THE_BUS);
        }
    }

    private void add(Matcher line, KernelEvent.Kind kind, int code, String pci, int instance, Meaning meaning) {
        Device device = device(line, pci);
        Optional<Instant> at = times.instant(line.group("prefix"));
        KernelEvent event = new KernelEvent(
                kind,
                code,
                device.host(),
                device.pci(),
                instance,
                at.orElse(null),
                uuids.getOrDefault(device, ""),
                serials.getOrDefault(device, ""),
                meaning,
                Words.printable(line.group().strip()));
        events.add(event);
        Optional<Duration> time = at.map(instant -> Duration.between(Instant.EPOCH, instant))
                .or(() -> LogTimes.uptime(line.group("prefix")));
        Run run = runFor(kind == KernelEvent.Kind.SXID ? new Device(device.host(), "") : device, event, time);
        run.last = time;
        run.worst = meaning.cure().compareTo(run.worst.meaning().cure()) >= 0
                        && (meaning.cure() != run.worst.meaning().cure() || code == run.worst.code())
                ? event
                : run.worst;
        if (run.counts.merge(event.label(), 1, Integer::sum) <= SAMPLE_LINES) {
            run.sample.add(event.line());
        }
    }

    private Run runFor(Device device, KernelEvent event, Optional<Duration> time) {
        Run run = open.get(device);
        if (run == null
                || run.last
                        .flatMap(last -> time.map(now -> now.minus(last).abs().compareTo(BURST_GAP) > 0))
                        .orElse(false)) {
            run = new Run(event);
            runs.add(run);
            open.put(device, run);
            pendingOn(device.host())
                    .computeIfAbsent(device, key -> new ArrayList<>())
                    .add(run);
        }
        return run;
    }

    /** Ends the device's faults that this cure mends. */
    private void clear(Device device, Cure done) {
        open.remove(device);
        List<Run> pending = pendingOn(device.host()).getOrDefault(device, new ArrayList<>());
        pending.forEach(run -> run.pending = run.worst.meaning().cure().compareTo(done) > 0);
        pending.removeIf(run -> !run.pending);
    }

    private Map<Device, List<Run>> pendingOn(String host) {
        return pendingByHost.computeIfAbsent(host, key -> new HashMap<>());
    }

    KernelLog result() {
        return new KernelLog(
                List.copyOf(events),
                runs.stream()
                        .map(run -> new Burst(
                                run.first,
                                run.worst,
                                run.counts.values().stream()
                                        .mapToInt(count -> count)
                                        .sum(),
                                List.copyOf(run.counts.keySet()),
                                List.copyOf(run.sample),
                                run.pending))
                        .toList(),
                "");
    }

    private static Device device(Matcher line, String pci) {
        return new Device(hostOf(line), Words.lower(pci.substring(pci.length() - 10)));
    }

    private static String hostOf(Matcher line) {
        return Objects.requireNonNullElse(line.group("node"), Objects.requireNonNullElse(line.group("host"), ""));
    }

    private static void ifStarts(Pattern pattern, String message, Consumer<Matcher> action) {
        Matcher match = pattern.matcher(message);
        if (match.lookingAt()) {
            action.accept(match);
        }
    }
}
