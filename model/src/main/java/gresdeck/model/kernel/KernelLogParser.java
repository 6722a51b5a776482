package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a kernel log line by line. Only the start of a message counts, since the rest may hold a user's process name. */
public final class KernelLogParser {
    private static final int SAMPLE_LINES = 3;
    private static final Duration BURST_GAP = Duration.ofMinutes(3);

    private static final String PCI = "(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2})(?:\\.\\d)?";

    private static final List<String> KEYWORDS = List.of(
            "nvrm",
            "xid",
            "amdgpu",
            "off the bus",
            "rminitadapter",
            "rm_init_adapter",
            "hardware error",
            "gresdeck: reset",
            "linux version ");

    /** A line that has this and gives no event is reported as not understood. */
    private static final Pattern LOOKS_LIKE_FAULT = Pattern.compile(
            "(?i)\\bS?Xid\\s*\\(|NVRM\\W+X(id\\b|i?\\s*$)|fallen\\s+off\\s+the\\s+bus|RmInitAdapter\\s+failed|rm_init_adapter\\s+failed|(?<!\\b0 |\\b0 new )uncorrectable\\s+hardware\\s+error");

    /** The kernel names a crashed process, and a user chooses that name. */
    private static final Pattern USERS_CRASH =
            Pattern.compile("\\[\\d+]:? (segfault|trap|general protection)|: Corrupted page table");
    // The comma shows that the number is whole.
    private static final Pattern XID =
            Pattern.compile("NVRM: Xid \\((?:PCI:)?" + PCI + "(?: GPU-I:(\\d{1,3}))?(?: GPU-CI:\\d+)?\\): (\\d{1,4}),");
    private static final Pattern SXID =
            Pattern.compile("nvidia-nvswitch\\d+: SXid \\(PCI:" + PCI + "\\): (\\d{1,6}), (Fatal|Non-fatal)");
    private static final Pattern SXID_DETAIL =
            Pattern.compile("nvidia-nvswitch\\d+: SXid \\([^)]*\\): \\d+, (Severity|Data)");
    private static final Pattern NOT_STARTED =
            Pattern.compile("NVRM: GPU " + PCI + ": (RmInitAdapter|rm_init_adapter) failed");
    private static final Pattern AMD = Pattern.compile("amdgpu " + PCI + ": ");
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
    private @Nullable LogLine subject;

    private int notUnderstood;
    private String firstNotUnderstood = "";

    public KernelLogParser(LogTimes times) {
        this.times = times;
    }

    /** Returns whether it is a line of the kernel's about a GPU. */
    public boolean read(String text) {
        String lower = Words.lower(text);
        if (KEYWORDS.stream().noneMatch(lower::contains)) {
            return false;
        }
        Optional<LogLine> line = LogLine.parse(text);
        if (line.filter(this::readMessage).isPresent()) {
            return true;
        }
        boolean looksLikeFault = LOOKS_LIKE_FAULT.matcher(text).find()
                || (lower.contains("amdgpu")
                        && line.isEmpty()
                        && AmdLines.meaning(text).isPresent());
        if (looksLikeFault && !USERS_CRASH.matcher(text).find() && notUnderstood++ == 0) {
            firstNotUnderstood = text.strip();
        }
        return line.isPresent() || looksLikeFault;
    }

    /** For lines that were kept, whose times do not matter. */
    public static List<KernelEvent> eventsIn(List<String> lines) {
        KernelLogParser parser = new KernelLogParser(new LogTimes(ZoneOffset.UTC, Instant.EPOCH, null));
        lines.forEach(parser::read);
        return parser.result().events();
    }

    public int eventCount() {
        return events.size();
    }

    /** Returns whether the message was understood. */
    private boolean readMessage(LogLine line) {
        String message = line.message();
        Optional<Matcher> xid = start(XID, message);
        if (xid.isPresent()) {
            return readXid(line, xid.get());
        }
        if (line.isCertain()) {
            readRemedy(line);
        }
        start(IDENTITY, message).ifPresent(card -> {
            identified = device(line, card.group(1));
            uuids.put(identified, card.group(2));
        });
        start(SERIAL, message).ifPresent(serial -> serials.put(identified, serial.group(1)));
        start(SUBJECT, message).ifPresent(card -> subject = line);
        LogLine lost = subject;
        if (lost != null && message.contains("fallen off the bus and is not responding")) {
            subject = null;
            return ifStarts(SUBJECT, lost.message(), card -> addLoss(lost, card.group(1)));
        }
        return ifStarts(
                        SXID,
                        message,
                        sxid -> add(
                                line,
                                KernelEvent.Kind.SXID,
                                Integer.parseInt(sxid.group(2)),
                                sxid.group(1),
                                -1,
                                EventExplanation.ofSwitch(sxid.group(3).equals("Fatal"))))
                || start(SXID_DETAIL, message).isPresent()
                || ifStarts(LOSS, message, loss -> addLoss(line, loss.group(1)))
                || ifStarts(
                        NOT_STARTED,
                        message,
                        card -> add(
                                line, KernelEvent.Kind.NOT_STARTED, 0, card.group(1), -1, EventExplanation.NOT_STARTED))
                || ifStarts(
                        AMD,
                        message,
                        card -> AmdLines.meaning(message)
                                .ifPresent(meaning -> add(line, KernelEvent.Kind.AMD, 0, card.group(1), -1, meaning)));
    }

    /** Loading the driver starts every card anew, as a reset does. */
    private void readRemedy(LogLine line) {
        start(RESET, line.message()).ifPresent(reset -> clear(device(line, reset.group(1)), NeededAction.RESET));
        boolean booted = line.message().startsWith(LogLine.BOOT);
        if (booted || line.message().startsWith("NVRM: loading NVIDIA")) {
            for (Device device : List.copyOf(pendingOn(line.host()).keySet())) {
                if (booted) {
                    clear(device, NeededAction.SERVICE);
                    uuids.remove(device);
                    serials.remove(device);
                } else if (pendingOn(line.host()).getOrDefault(device, List.of()).stream()
                        .noneMatch(run -> run.first.kind() == KernelEvent.Kind.AMD)) {
                    clear(device, NeededAction.RESET);
                }
            }
        }
    }

    private boolean readXid(LogLine line, Matcher xid) {
        int code = Integer.parseInt(xid.group(3));
        Optional<EventExplanation> meaning = EventExplanation.ofXid(code, line.message());
        meaning.ifPresent(known -> add(
                line,
                KernelEvent.Kind.XID,
                code,
                xid.group(1),
                xid.group(2) == null ? -1 : Integer.parseInt(xid.group(2)),
                known));
        if (code == 154
                && line.isCertain()
                && EventExplanation.recoveryAction(line.message()).equals("None")) {
            clear(device(line, xid.group(1)), NeededAction.RESET);
        }
        return meaning.isPresent();
    }

    /** After Xid 79, the driver says the same again. */
    private void addLoss(LogLine line, String pci) {
        Run run = open.get(device(line, pci));
        if (run == null || !run.counts.containsKey("Xid 79")) {
            add(line, KernelEvent.Kind.LOSS, 0, pci, -1, EventExplanation.OFF_THE_BUS);
        }
    }

    private void add(
            LogLine line, KernelEvent.Kind kind, int code, String pci, int instance, EventExplanation meaning) {
        Device device = device(line, pci);
        Optional<Instant> at = times.instant(line.prefix());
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
                Words.printable(line.text()));
        events.add(event);
        Optional<Duration> time =
                at.map(instant -> Duration.between(Instant.EPOCH, instant)).or(() -> LogTimes.uptime(line.prefix()));
        Run run = runFor(kind == KernelEvent.Kind.SXID ? new Device(device.host(), "") : device, event, time);
        run.last = time;
        run.worst = meaning.needs().compareTo(run.worst.meaning().needs()) >= 0
                        && (meaning.needs() != run.worst.meaning().needs() || code == run.worst.code())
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

    /** Ends the device's faults that this needs mends. */
    private void clear(Device device, NeededAction done) {
        open.remove(device);
        List<Run> pending = pendingOn(device.host()).getOrDefault(device, new ArrayList<>());
        pending.forEach(run -> run.pending = run.worst.meaning().needs().compareTo(done) > 0);
        pending.removeIf(run -> !run.pending);
    }

    private Map<Device, List<Run>> pendingOn(String host) {
        return pendingByHost.computeIfAbsent(host, key -> new HashMap<>());
    }

    public KernelLog result() {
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
                notUnderstood == 0
                        ? ""
                        : Words.count(notUnderstood, "line")
                                + " that may report a fault could not be understood. The first is '"
                                + Words.printable(Words.shortened(firstNotUnderstood, 200)) + "'.");
    }

    private static Device device(LogLine line, String pci) {
        return new Device(line.host(), Words.lower(pci.substring(pci.length() - 10)));
    }

    private static Optional<Matcher> start(Pattern pattern, String message) {
        return Optional.of(pattern.matcher(message)).filter(Matcher::lookingAt);
    }

    private static boolean ifStarts(Pattern pattern, String message, Consumer<Matcher> action) {
        Optional<Matcher> match = start(pattern, message);
        match.ifPresent(action);
        return match.isPresent();
    }
}
