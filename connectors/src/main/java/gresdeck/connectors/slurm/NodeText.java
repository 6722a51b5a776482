package gresdeck.connectors.slurm;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.NextState;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.CutOffException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code scontrol show node}. */
final class NodeText {
    private static final Pattern STAMP = Pattern.compile(" \\[([^\\s@\\[\\]]+(?:@[^\\s@\\[\\]]+)?)@([^\\]@]+)]");
    private static final Pattern AFTER_REASON = Pattern.compile(
            "\\s+(?:Comment|Extra|InstanceId|InstanceType|ReservationName|TLSCertLastRenewal|Topology)=");
    private static final String CONTINUATION = "\n          ";
    private static final String ONE_LINE_CONTINUATION = "        ";

    private final String text;
    private final ZoneId zone;
    private final Tokens tokens;
    private final List<Node> nodes = new ArrayList<>();
    /** A cache: thousands of nodes print the same few lists. */
    private final Map<String, List<GresItem>> gresLists = new HashMap<>();

    private final Map<String, List<String>> wordLists = new HashMap<>();
    private final Map<String, String> fields = new HashMap<>(128);
    private final Map<List<String>, Map<NodeLabel, String>> versions = new HashMap<>();
    private String kernel = "";
    private @Nullable Reason reason;
    private boolean inFreeText;
    private boolean earlierRecordsAreComplete;

    private NodeText(String text, ZoneId zone) {
        this.text = text;
        this.zone = zone;
        tokens = new Tokens(text);
    }

    static List<Node> parse(String text, ZoneId zone) {
        return new NodeText(text, zone).read();
    }

    private List<Node> read() {
        while (tokens.next()) {
            String key = tokens.key();
            if (key.equals("NodeName") && tokens.startsLine()) {
                finishRecord();
                fields.put(key, tokens.value());
            } else if (key.equals("Reason") && !inFreeText) {
                readReason();
            } else if (key.equals("Comment") || key.equals("Extra")) {
                inFreeText = true;
            } else if (!inFreeText && !fields.isEmpty()) {
                fields.putIfAbsent(key, tokens.value());
                if (key.equals("OS")) {
                    // The value has spaces: OS=Linux 6.1.0-18-amd64 #1 SMP
                    kernel = text.substring(
                            tokens.valueStart(), Math.min(endOfLine(tokens.valueStart()), tokens.valueStart() + 100));
                }
            }
        }
        refuseIfCutOff();
        finishRecord();
        return nodes;
    }

    /** The reason ends at the [user@time] stamp. Its further lines follow the stamp, indented. */
    private void readReason() {
        int end = endOfLine(tokens.valueStart());
        String line = text.substring(tokens.valueStart(), end);
        MatchResult stamp = null;
        for (Matcher match = STAMP.matcher(line); match.find(); ) {
            stamp = match.toMatchResult();
            if (AFTER_REASON.matcher(line).region(match.end(), line.length()).lookingAt()) {
                break;
            }
        }
        StringBuilder words = new StringBuilder(
                stamp == null ? AFTER_REASON.split(line, 2)[0].strip() : line.substring(0, stamp.start()));
        if (stamp != null && line.startsWith(ONE_LINE_CONTINUATION, stamp.end())) {
            words.append(AFTER_REASON
                    .split(line.substring(stamp.end()), 2)[0]
                    .stripTrailing()
                    .replace(ONE_LINE_CONTINUATION, "\n"));
        }
        // A paste that is indented as a whole must not look like one long reason.
        int lineStart = text.lastIndexOf('\n', tokens.start()) + 1;
        while (tokens.start() - lineStart == 3 && text.startsWith(CONTINUATION, end)) {
            int next = endOfLine(end + 1);
            words.append('\n').append(text, end + CONTINUATION.length(), next);
            end = next;
        }
        reason = stamp == null
                ? new Reason(words.toString(), null, null)
                : new Reason(words.toString(), stamp.group(1), Values.time(stamp.group(2), zone));
        inFreeText = true;
        tokens.skipTo(end);
    }

    private int endOfLine(int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }

    private void refuseIfCutOff() {
        boolean lacksEnd = !fields.containsKey("AllocTRES")
                && (earlierRecordsAreComplete || (fields.containsKey("OS") && !text.endsWith("\n")));
        boolean lacksStamp =
                reason != null && reason.user() == null && !text.endsWith("\n") && fields.containsKey("OS");
        if (!fields.isEmpty() && (lacksEnd || lacksStamp)) {
            throw new CutOffException(
                    "The text is cut off in the record of node " + Words.quoted(get("NodeName")) + ".");
        }
    }

    private void finishRecord() {
        if (!fields.isEmpty()) {
            nodes.add(node());
            earlierRecordsAreComplete =
                    fields.containsKey("AllocTRES") && (earlierRecordsAreComplete || nodes.size() == 1);
        }
        fields.clear();
        kernel = "";
        reason = null;
        inFreeText = false;
    }

    private Node node() {
        String name = get("NodeName");
        if (get("State").isEmpty() || name.isEmpty()) {
            throw new CutOffException(
                    "The record of node " + Words.quoted(name) + " is cut off or shortened: it has no State.");
        }
        String used = fields.get("GresUsed");

        NodeGres gres = new NodeGres(
                gresLists.computeIfAbsent(get("Gres"), GresText::parse),
                used == null ? null : gresLists.computeIfAbsent(used, GresText::parse),
                Values.trackedGpus(fields.get("CfgTRES"), fields.get("AllocTRES")));
        List<String> features = words(fields.getOrDefault("AvailableFeatures", get("Features")));
        return new Node(
                name,
                NodeState.parse(get("State"))
                        .withNext(NextState.of(List.of((get("NextState").isEmpty()
                                                && !get("ResumeAfterTime").matches("|None")
                                        ? "RESUME"
                                        : get("NextState"))
                                .split("\\+")))),
                reason,
                features,
                fields.containsKey("ActiveFeatures") ? words(get("ActiveFeatures")) : features,
                words(get("Partitions")),
                new Capacity(
                        intValue(fields.containsKey("CPUTot") ? "CPUTot" : "CPUEfctv"),
                        intValue("Sockets"),
                        intValue("CoresPerSocket"),
                        intValue("ThreadsPerCore"),
                        number("RealMemory"),
                        number("MemSpecLimit"),
                        Ranges.parseLeading(get("CPUSpecList")),
                        number("TmpDisk")),
                intValue("CPUAlloc"),
                number("AllocMem"),
                number("Weight"),
                fields.getOrDefault("NodeAddr", name),
                Values.time(fields.get("SlurmdStartTime"), zone),
                Values.time(fields.get("BootTime"), zone),
                gres,
                List.of(),
                versions.computeIfAbsent(
                        List.of(get("Version"), kernel), key -> NodeLabel.versions(key.get(0), key.get(1))));
    }

    private List<String> words(String list) {
        return wordLists.computeIfAbsent(list, Values::list);
    }

    private String get(String key) {
        return fields.getOrDefault(key, "");
    }

    private long number(String key) {
        return Values.number(fields.get(key));
    }

    private int intValue(String key) {
        return (int) Math.min(Integer.MAX_VALUE, number(key));
    }
}
