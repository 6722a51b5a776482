package gresdeck.connectors.gpu;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.health.Verification;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.kernel.KernelLogParser;
import gresdeck.model.kernel.LogTimes;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import gresdeck.model.text.Words;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one saved file tells of the health of cards. It may hold a kernel log and output of nvidia-smi, amd-smi and dcgmi.
 *
 * @param scans one for each host that its log names, and one for each host's reports
 * @param notUnderstood what looks relevant and was not read
 * @param unreported what the reports do not tell
 */
public record SavedHealth(
        List<NodeScan> scans, List<Verification.Check> tests, List<String> notUnderstood, List<String> unreported) {
    private static final int MAX_BYTES = 512 << 20;
    private static final int MAX_REPORT_CHARS = 32 << 20;

    /** Each fault's line is kept, and takes some 300 bytes. */
    private static final long MAX_EVENTS = Runtime.getRuntime().maxMemory() / 1000;

    private static final Pattern KERNEL_LINE = Pattern.compile(
            "\\bkernel: |^\\s*(\\S+: +)?(\\[ *\\d+\\.\\d+]|\\[\\w{3} \\w{3} +\\d+ |kern *:|\\d{4}-\\d\\d-\\d\\dT[\\d:]+,\\d+[+-]|\\d+,\\d+,\\d+,\\S*;)|\"_TRANSPORT\" ?: ?\"kernel\"");
    /** What ssh, a shell, sudo, dmesg, journalctl, clush and pdsh print in place of a host's answer. */
    private static final Pattern SAVING_FAILED = Pattern.compile(
            "(clush|pdsh@\\S+): |([\\w.-]+: )?((ssh|dmesg|sudo): |-?(/bin/)?\\w*sh: .*not found|(\\S+: )?Permission denied|Host key verification failed"
                    + "|Connection (closed|timed out|reset)|-- No entries --|No journal files were)");

    private static final Pattern CLUSH_START = Pattern.compile("(\\w[\\w.-]*):(?: (.*))?");

    /** The path - is standard input. Times without a zone are taken as this machine's. */
    public static SavedHealth read(Path file, Instant now) {
        try (BufferedInputStream in =
                new BufferedInputStream(file.toString().equals("-") ? System.in : Files.newInputStream(file))) {
            requireSize(Files.isRegularFile(file) ? Files.size(file) : 0);
            if (file.toString().matches(".*\\.(gz|xz|zst|bz2)")) {
                throw new BadInputException("It is compressed. Unpack it, or pipe it into --from -.");
            }

            return parse(
                    new BufferedReader(PastedText.reader(in)).lines().map(PastedText::clean),
                    new LogTimes(ZoneId.systemDefault(), now, null));
        } catch (IOException e) {
            throw unreadable(file, e);
        } catch (UncheckedIOException e) {
            throw unreadable(file, requireNonNull(e.getCause()));
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
    }

    private static BadInputException unreadable(Path file, IOException cause) {
        return new BadInputException(
                Files.isDirectory(file)
                        ? file
                                + " is a folder, and a snapshot holds nothing on the health of cards. Name a saved kernel log."
                        : "Cannot read " + file + ": " + SafeFiles.cause(cause) + ".",
                cause);
    }

    private static void requireSize(long bytes) {
        if (bytes > MAX_BYTES) {
            throw new BadInputException(
                    "It is larger than " + (MAX_BYTES >> 20) + " MiB. Keep only the lines with NVRM, SXid or amdgpu.");
        }
    }

    public static SavedHealth parse(Stream<String> lines, LogTimes times) {
        KernelLogParser kernel = new KernelLogParser(times);
        StringBuilder rest = new StringBuilder();
        boolean isLog = false;
        long size = 0;
        for (Iterator<String> next = lines.iterator(); next.hasNext(); ) {
            String line = next.next();
            size += line.length() + 1;
            requireSize(size);
            if (kernel.read(line) || (KERNEL_LINE.matcher(line).find() && !SavedReports.mentionsOne(line))) {
                isLog = true;
            } else if (rest.length() <= MAX_REPORT_CHARS) {
                rest.append(line).append('\n');
            }
            if (kernel.eventCount() > MAX_EVENTS) {
                throw new BadInputException(
                        "It has more than " + MAX_EVENTS
                                + " lines of faults, which is all that fits Java's memory. Split it, or leave out the Xids of jobs: 13, 31, 43 and 45.");
            }
        }
        return of(isLog ? Optional.of(kernel.result()) : Optional.empty(), rest.toString(), times.now());
    }

    private static SavedHealth of(Optional<KernelLog> log, String rest, Instant now) {
        SavedHealth found = new SavedHealth(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        log.ifPresent(read -> {
            read.byHost()
                    .forEach((host, own) -> found.scans.add(
                            scan(host, List.of(), List.of(), now).with(own)));
            found.notUnderstood.addAll(Words.nonEmpty(read.gap()));
        });
        if (rest.length() > MAX_REPORT_CHARS) {
            found.notUnderstood.add("Beside the kernel's lines it has more than " + (MAX_REPORT_CHARS >> 20)
                    + " MiB of text. Reports after that were not read.");
        }
        boolean hasReport = false;
        List<String> silent = new ArrayList<>();
        for (Map.Entry<String, String> host : byHost(rest).entrySet()) {
            SavedReports reports = new SavedReports(host.getValue());
            hasReport |= !reports.isEmpty();
            if (reports.isEmpty()
                    && !host.getKey().isEmpty()
                    && log.filter(read -> read.byHost().containsKey(host.getKey()))
                            .isEmpty()) {
                silent.add(host.getKey());
            }
            found.scans.add(scan(host.getKey(), reports.cards, reports.failures, now));
            found.tests.addAll(reports.tests);
            found.notUnderstood.addAll(reports.notUnderstood);
            found.unreported.addAll(reports.unreported);
        }
        if (log.isEmpty() && !hasReport) {
            throw new BadInputException(found.notUnderstood.isEmpty() ? whyUseless(rest) : found.notUnderstood.get(0));
        }
        List<String> failures = rest.lines()
                .filter(line -> SAVING_FAILED.matcher(line).lookingAt())
                .map(Words::quoted)
                .toList();
        if (!failures.isEmpty()) {
            found.notUnderstood.add("Not everything could be read when this was saved: " + Words.some(failures, 5));
        }
        silent.remove("clush");
        if (!silent.isEmpty()) {
            found.notUnderstood.add(Words.printable(Words.some(silent, 8)) + ": it holds no report from there.");
        }
        return found;
    }

    /** clush and pdsh put the host's name before each line. */
    private static Map<String, String> byHost(String text) {
        boolean isFromClush = text.lines()
                .filter(SavedReports::mentionsOne)
                .findFirst()
                .filter(CLUSH_START.asMatchPredicate())
                .isPresent();
        if (!isFromClush) {
            return Map.of("", text);
        }
        return text.lines()
                .map(line -> {
                    Matcher start = CLUSH_START.matcher(line);
                    return start.matches()
                            ? Map.entry(start.group(1), requireNonNullElse(start.group(2), ""))
                            : Map.entry("", line);
                })
                .collect(
                        groupingBy(Map.Entry::getKey, LinkedHashMap::new, mapping(Map.Entry::getValue, joining("\n"))));
    }

    private static String whyUseless(String text) {
        if (text.isBlank()) {
            return "It is empty. A login that may not read the kernel log gets such an answer too.";
        } else if (text.contains("Operation not permitted") || text.contains("-- No entries --")) {
            return "It is what a login gets that may not read the kernel log. Save the log as root.";
        } else if (text.contains("CPU Affinity")) {
            return "It is the output of 'nvidia-smi topo -m', which tells nothing of health. Give that of 'nvidia-smi nvlink -s'.";
        } else if (text.contains("in MIG mode")) {
            return "nvidia-smi does not report the links of a card in MIG mode.";
        }
        return "It is neither a kernel log nor the output of 'nvidia-smi -q', '--query-gpu', 'nvlink -s', 'nvlink -e', 'amd-smi metric --json' or 'dcgmi diag -j'.";
    }

    private static NodeScan scan(String node, List<Card> cards, List<String> failures, Instant now) {
        Optional<ScanFault> fault = Optional.of(new ScanFault(ScanFault.Kind.DRIVER_ERROR, String.join(" ", failures)))
                .filter(unused -> !failures.isEmpty());
        return new NodeScan(node, now, List.of(), cards, List.of(), Map.of(), fault);
    }
}
