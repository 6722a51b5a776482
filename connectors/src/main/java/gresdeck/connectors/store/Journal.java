package gresdeck.connectors.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.ExplainedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * The record of changes, one JSON Lines file each. The first line is the plan and later lines are appended events, so a
 * crash can damage only the last line.
 */
public final class Journal {
    private static final int FORMAT = 3;
    private static final String SUFFIX = ".jsonl";

    /** A file lock distinguishes a running change from an interrupted one. Without locks, the pid does. */
    private record Head(
            int format, boolean locked, long pid, @Nullable Instant processStart, JournalEntry entry) {
        Head {
            Stream.of(
                            entry.id(),
                            entry.cluster(),
                            entry.admin(),
                            entry.title(),
                            entry.kind(),
                            entry.started(),
                            entry.status())
                    .forEach(Objects::requireNonNull);
            entry.lines()
                    .forEach(line -> Stream.of(
                                    line.stage(), line.step(), line.commands(), line.progress(), line.detail())
                            .forEach(Objects::requireNonNull));
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Event(
            Instant at,
            @Nullable Integer line,
            JournalEntry.@Nullable Progress progress,
            @Nullable String detail,
            JournalEntry.@Nullable Status status) {}

    private final Path folder;
    private final ChangeLocks marks;
    private final Clock clock;

    private record Ended(long size, JournalEntry entry) {}

    /** An entry that has ended is not written again. */
    private final Map<Path, Ended> ended = new ConcurrentHashMap<>();

    /** Present for copies of other admins' entries, whose locks cannot be seen. It is asked with a file's name. */
    private final Optional<Predicate<String>> runsElsewhere;

    public Journal(Folders folders, Clock clock) {
        this(folders.state().resolve("journal"), new ChangeLocks(folders), clock, Optional.empty());
    }

    private Journal(Path folder, ChangeLocks marks, Clock clock, Optional<Predicate<String>> runsElsewhere) {
        this.clock = clock;
        this.folder = folder;
        this.marks = marks;
        this.runsElsewhere = runsElsewhere;
    }

    Journal ofCopies(Path copies, Predicate<String> isRunning) {
        return new Journal(copies, marks, clock, Optional.of(isRunning));
    }

    public static String newId() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    /** The entry counts as running until {@link #release}. {@code claim} gets its first line before that is written, and may throw. */
    public void begin(JournalEntry entry, Consumer<byte[]> claim) {
        ProcessHandle self = ProcessHandle.current();
        try {
            byte[] head = line(new Head(
                    FORMAT,
                    marks.hold(markOf(file(entry))),
                    self.pid(),
                    self.info().startInstant().orElse(null),
                    entry));
            claim.accept(head);
            SafeFiles.replace(file(entry), head);
        } catch (ExplainedException e) {
            release(entry);
            throw e;
        } catch (IOException e) {
            release(entry);
            throw new StoreException("Nothing was changed, because the journal in " + folder + " cannot be written", e);
        }
    }

    public void record(JournalEntry entry, int line, JournalEntry.Progress progress, String detail) {
        append(entry, new Event(clock.instant(), line, progress, detail, null));
    }

    public void end(JournalEntry entry) {
        append(entry, new Event(clock.instant(), null, null, null, entry.status()));
    }

    /** An entry that has not ended then counts as interrupted. */
    public void release(JournalEntry entry) {
        marks.release(markOf(file(entry)));
    }

    private static String markOf(Path file) {
        return String.valueOf(file.getFileName()).replace(SUFFIX, ".lock");
    }

    private synchronized void append(JournalEntry entry, Event event) {
        try {
            SafeFiles.write(file(entry), line(event), StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new StoreException("The change stopped, because the journal in " + folder + " cannot be written", e);
        }
    }

    private static byte[] line(Object value) {
        return (StoredJson.MAPPER.writeValueAsString(value) + "\n").getBytes(UTF_8);
    }

    boolean has(String fileName) {
        return Files.exists(folder.resolve(fileName));
    }

    synchronized byte[] bytesOf(JournalEntry entry) {
        try {
            return Files.readAllBytes(file(entry));
        } catch (IOException e) {
            throw new StoreException("Cannot read " + file(entry), e);
        }
    }

    Path file(JournalEntry entry) {
        return folder.resolve(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-")
                        .format(entry.started().atZone(ZoneOffset.UTC))
                + entry.id()
                + SUFFIX);
    }

    public JournalView history() {
        return read(names().stream());
    }

    /** The newest entries, the open ones, and all that belong to either. Settled ones are not read. */
    public JournalView recent() {
        Path index = folder.resolveSibling(folder.getFileName() + "-settled.json");
        List<String> names = names();
        SettledEntries settled = SettledEntries.load(index, names);
        JournalView view = read(names.stream().filter(Predicate.not(settled::covers)));
        if (view.hasMissingLinks()) {
            settled = SettledEntries.NONE;
            view = history();
        }
        if (names.size() - settled.count() > 2 * SettledEntries.RECENT) {
            try {
                StoredJson.save(
                        index,
                        settled.advanced(
                                names, view, entry -> String.valueOf(file(entry).getFileName())));
            } catch (StoreException e) {
                LoggerFactory.getLogger(Journal.class)
                        .info("The next command reads the whole journal again: {}", e.getMessage());
            }
        }
        return view;
    }

    private List<String> names() {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.endsWith(SUFFIX))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new StoreException("Cannot read the journal in " + folder, e);
        }
    }

    private JournalView read(Stream<String> names) {
        List<JournalEntry> entries = new ArrayList<>();
        List<String> unreadable = new ArrayList<>();
        names.forEach(name -> {
            try {
                entries.add(readIfNew(folder.resolve(name)));
            } catch (StoreException e) {
                unreadable.add(String.valueOf(e.getMessage()));
            }
        });
        entries.sort(Comparator.comparing(JournalEntry::started).reversed());
        return new JournalView(List.copyOf(entries), List.copyOf(unreadable));
    }

    /** Runs the work unless another copy of Gresdeck that shares this journal holds the same name. */
    public <T> Optional<T> exclusively(String name, Supplier<T> work) {
        if (!marks.tryHold(name)) {
            return Optional.empty();
        }
        try {
            return Optional.of(work.get());
        } finally {
            marks.letGo(name);
        }
    }

    private JournalEntry readIfNew(Path file) {
        long size = file.toFile().length();
        Ended known = ended.get(file);
        JournalEntry entry = known != null && known.size() == size ? known.entry() : read(file);
        if (entry.status() != JournalEntry.Status.RUNNING && entry.status() != JournalEntry.Status.INTERRUPTED) {
            ended.put(file, new Ended(size, entry));
        }
        return entry;
    }

    private JournalEntry read(Path file) {
        // Check the lock before reading: once it is released, the last line is already written.
        boolean marked = marks.isHeld(markOf(file));
        List<String> texts;
        try {
            // Always UTF-8: a line truncated inside a character must not affect the others.
            texts = new String(Files.readAllBytes(file), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
        } catch (IOException e) {
            throw new StoreException("Cannot read " + file, e);
        }
        Head head = StoredJson.read(file, texts.isEmpty() ? "" : texts.get(0), FORMAT, Head.class, json -> {
            JournalFormat1.upgrade(json);
            JournalFormat2.upgrade(json);
        });
        List<JournalEntry.Line> lines = new ArrayList<>(head.entry().lines());
        JournalEntry.Status status = runsElsewhere
                        .map(runs -> runs.test(String.valueOf(file.getFileName())))
                        .orElseGet(() -> head.locked() ? marked : isAlive(head))
                ? JournalEntry.Status.RUNNING
                : JournalEntry.Status.INTERRUPTED;
        for (int i = 1; i < texts.size(); i++) {
            try {
                Event event = StoredJson.MAPPER.readValue(texts.get(i), Event.class);
                status = requireNonNullElse(event.status(), status);
                boolean isOfFormerStep = head.format() < FORMAT
                        && head.entry().isPart()
                        && event.line() != null
                        && event.line() >= lines.size();
                if (event.line() != null && event.progress() != null && !isOfFormerStep) {
                    lines.set(
                            event.line(),
                            lines.get(event.line()).at(event.progress(), requireNonNullElse(event.detail(), "")));
                }
            } catch (JacksonException | IndexOutOfBoundsException e) {
                if (i < texts.size() - 1) {
                    throw StoredJson.damaged(file, "line " + (i + 1) + " is unreadable");
                }
            }
        }
        return head.entry().with(status, lines);
    }

    /** Start times are compared loosely: the system derives them from a boot time that drifts. */
    private static boolean isAlive(Head head) {
        Instant recorded = head.processStart();
        return recorded != null
                && ProcessHandle.of(head.pid())
                        .flatMap(process -> process.info().startInstant())
                        .filter(start -> Duration.between(start, recorded).abs().toSeconds() < 5)
                        .isPresent();
    }
}
