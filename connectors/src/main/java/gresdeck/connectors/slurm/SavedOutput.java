package gresdeck.connectors.slurm;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a cluster from saved or pasted Slurm output, detecting each kind by its content. */
public final class SavedOutput {
    private static final Pattern SECTION =
            Pattern.compile("(?m)^[ \\t]*(?:(NodeName)=|(JobId)=\\d|(PartitionName)=|(ReservationName)=\\S+"
                    + " StartTime=|(Configuration) data as of|(No) jobs in the system|No"
                    + " (reservations|partitions|nodes) in the system)");
    private static final Pattern JSON_START = Pattern.compile("(?m)^[ \\t]*\\{");
    private static final Pattern ONLY_IN_OUTPUT = Pattern.compile(
            "\\b(CPUAlloc|CPUTot|CfgTRES|AllocTRES|GresUsed|AvailableFeatures|TotalNodes|JobState|JobId)=");
    private static final Pattern ONLY_IN_CONFIG = Pattern.compile(
            "(?im)^[" + " \\t]*(ClusterName|SlurmctldHost|ControlMachine|GresTypes|AutoDetect|Name|PartitionName)["
                    + " \\t]*=|^include\\s|\\s(Name|CPUs|Procs|AutoDetect)=");
    private static final Pattern JOB_TRAILER = Pattern.compile("\\s(StdIn|WorkDir|TresPer\\w+)=");
    private static final Pattern ERROR_LINE =
            Pattern.compile("(?m)^.*(error: |slurm_load_\\w+ error|command not found).*$");

    private static final Pattern CUSTOM_TIME_FORMAT =
            Pattern.compile("\\s(?:Start|End|Submit)Time=(?!\\d{4}-\\d\\d-\\d\\dT|Unknown|None|N/A)\\S");
    private static final int MAX_DOCUMENTS = 100;

    private final ZoneId zone;
    private final Map<String, Node> textNodes = new LinkedHashMap<>();
    private final Map<String, Node> jsonNodes = new LinkedHashMap<>();
    private final Set<Job> textJobs = new LinkedHashSet<>();
    private final Map<Long, Job> jsonJobs = new LinkedHashMap<>();
    private final List<String> leftOut = new ArrayList<>();
    private final List<Partition> partitions = new ArrayList<>();
    private final List<Reservation> reservations = new ArrayList<>();
    private final Map<String, String> textsByFileName = new TreeMap<>();
    private RunningConfig config = RunningConfig.UNKNOWN;
    private boolean nodesRead;
    private boolean jobsRead;
    private @Nullable Instant takenAt;

    /** scontrol's times carry no zone, so it must be given. */
    public SavedOutput(ZoneId zone) {
        this.zone = zone;
    }

    public static boolean isConfigFile(String name, String text) {
        return !ONLY_IN_OUTPUT.matcher(text).find()
                && (name.endsWith(".conf") || ONLY_IN_CONFIG.matcher(text).find())
                && !text.contains("Configuration data as of");
    }

    /** Why {@link #add} rejected the text. */
    public static String whyUnusable(String text) {
        if (text.isBlank()) {
            return "It is empty.";
        }
        return ERROR_LINE
                .matcher(text)
                .results()
                .findFirst()
                .map(line -> "It holds an error message instead of Slurm's output: "
                        + Words.quoted(line.group().strip()) + ".")
                .orElse("It is not the output of 'scontrol -d show node' or 'scontrol -d show job', as text or JSON.");
    }

    /** Returns false if the text has no Slurm output. */
    public boolean add(String text) {
        boolean used = false;
        String rest = text;
        for (int documents = 0; documents < MAX_DOCUMENTS; documents++) {
            Matcher section = SECTION.matcher(rest);
            Matcher json = JSON_START.matcher(rest);
            boolean hasSection = section.find();
            if (!json.find() || (hasSection && section.start() < json.start())) {
                if (hasSection) {
                    addSections(rest, section);
                }
                return used || hasSection;
            }
            rest = rest.substring(json.start());
            SlurmJson.Content content = SlurmJson.parse(rest);
            used |= addJson(content, rest.substring(0, content.length()) + "\n");
            rest = rest.substring(content.length());
        }
        throw new BadInputException("It holds more than " + MAX_DOCUMENTS + " JSON documents.");
    }

    private boolean addJson(SlurmJson.Content content, String text) {
        if (content.nodes() != null) {
            content.nodes().forEach(node -> jsonNodes.put(node.name(), node));
            textsByFileName.put(unusedFileName("nodes"), text);
            nodesRead = true;
        }
        if (content.jobs() != null) {
            content.jobs().forEach(job -> jsonJobs.put(job.id(), job));
            textsByFileName.put(unusedFileName("jobs"), text);
            jobsRead = true;
        }
        if (!config.isKnown() && !content.release().isEmpty()) {
            config = new RunningConfig(Map.of("SLURM_VERSION", content.release()));
        }
        takenAt = takenAt == null ? content.updated() : takenAt;
        return content.nodes() != null || content.jobs() != null;
    }

    private String unusedFileName(String kind) {
        return textsByFileName.containsKey(kind + ".json")
                ? kind + "-" + textsByFileName.size() + ".json"
                : kind + ".json";
    }

    /** A paste may hold the output of several commands, one after another. */
    private void addSections(String text, Matcher section) {
        // Anything up to the last field of the last job may be a user's name or comment, whatever it looks like.
        int endOfJobs = JOB_TRAILER
                .matcher(text)
                .results()
                .mapToInt(MatchResult::end)
                .max()
                .orElse(0);
        String kind = kindOf(section);
        int start = section.start();
        while (section.find()) {
            String next = kindOf(section);
            if (!next.equals(kind) && !(kind.equals("JobId") && section.start() < endOfJobs)) {
                addSection(kind, text.substring(start, section.start()));
                kind = next;
                start = section.start();
            }
        }
        addSection(kind, text.substring(start));
    }

    private static String kindOf(Matcher section) {
        return IntStream.rangeClosed(1, section.groupCount())
                .mapToObj(section::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }

    private void addSection(String kind, String text) {
        switch (kind) {
            case "NodeName", "nodes" -> {
                nodesRead = true;
                NodeText.parse(text, zone).forEach(node -> textNodes.put(node.name(), node));
                keep("nodes.txt", text);
            }
            case "JobId", "No" -> {
                textJobs.addAll(JobText.parse(text, zone, SqueueListing.UNKNOWN, leftOut::add));
                jobsRead = true;
                keep("jobs.txt", text);
            }
            case "PartitionName", "partitions" -> {
                partitions.addAll(SettingsText.partitions(text));
                keep("partitions.txt", text);
            }
            case "Configuration" -> {
                config = SettingsText.config(text);
                takenAt = SettingsText.configTime(text, zone).orElse(takenAt);
                keep("config.txt", text);
            }
            default -> {
                reservations.addAll(SettingsText.reservations(text, zone));
                keep("reservations.txt", text);
            }
        }
    }

    private void keep(String fileName, String text) {
        textsByFileName.merge(fileName, text, (earlier, later) -> earlier + "\n" + later);
    }

    /** The accepted texts, by snapshot file name. */
    public Map<String, String> texts() {
        return Collections.unmodifiableMap(textsByFileName);
    }

    public Optional<Instant> takenAt() {
        return Optional.ofNullable(takenAt);
    }

    /** Slurm's answer that there are no nodes counts too, as a cluster of dynamic nodes may have none. */
    public boolean hasNodesOrJobs() {
        return nodesRead || !textJobs.isEmpty() || !jsonJobs.isEmpty();
    }

    /** JSON overrides text for the same job or node. */
    public Cluster assemble(Instant readAt) {
        Map<String, Node> nodes = new LinkedHashMap<>(textNodes);
        nodes.putAll(jsonNodes);
        boolean sameQueue = textJobs.stream().anyMatch(job -> jsonJobs.containsKey(job.id()));
        List<Job> jobs = Stream.concat(
                        SlurmJson.completed(jsonJobs.values(), textJobs).stream(),
                        sameQueue ? Stream.empty() : textJobs.stream())
                .toList();
        Cluster cluster = ClusterAssembler.assemble(
                new Cluster.Context(readAt, config, List.copyOf(partitions), List.copyOf(reservations), jobsRead),
                List.copyOf(nodes.values()),
                nodesRead,
                jobs);
        boolean hasCustomTimes = Stream.of("jobs.txt", "reservations.txt")
                .anyMatch(name -> CUSTOM_TIME_FORMAT
                        .matcher(textsByFileName.getOrDefault(name, ""))
                        .find());
        return cluster.withNotes(leftOut).withNotes(hasCustomTimes ? List.of(Cluster.UNREADABLE_TIMES) : List.of());
    }
}
