package gresdeck.connectors.gpu;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.Verification;
import gresdeck.model.kernel.KernelLog;
import gresdeck.model.kernel.LogTimes;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one saved file tells of the health of cards: a kernel log, or output of nvidia-smi or dcgmi.
 *
 * @param scans one for each host that it names, or one without a name
 * @param gaps what it leaves unknown
 */
public record SavedHealth(List<NodeScan> scans, List<Verification.Check> tests, List<String> gaps) {
    private static final int MAX_BYTES = 512 << 20;
    private static final Pattern KERNEL_LINE = Pattern.compile(
            "(?m)NVRM: |SXid |\\bkernel: |^\\s*(\\S+: +)?(\\[ *\\d+\\.\\d+]|\\[\\w{3} \\w{3} +\\d+ |kern"
                    + " +:|\\d{4}-\\d\\d-\\d\\dT[\\d:]+,\\d+[+-]|\\d+,\\d+,\\d+,\\S*;)");
    private static final Pattern CSV_HEAD = Pattern.compile(
            "[^\\n]*(ecc\\.errors|remapped_rows\\.|retired_pages\\.|clocks_\\w+_reasons\\.|gpu_recovery_action)");

    /** The path - is standard input. Times without a zone are taken as this machine's. */
    public static SavedHealth read(Path file, Instant now) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new BadInputException(
                        "It is larger than " + (MAX_BYTES >> 20) + " MiB. Keep only the lines with NVRM or SXid.");
            }
            if (file.toString().matches(".*\\.(gz|xz|zst|bz2)")) {
                throw new BadInputException("It is compressed. Unpack it, or pipe it into --from -.");
            }
            return parse(PastedText.decode(bytes), new LogTimes(ZoneId.systemDefault(), now, null));
        } catch (IOException e) {
            throw new BadInputException(
                    Files.isDirectory(file)
                            ? file + " is a folder, and a snapshot holds nothing on the health of cards."
                                    + " Name a saved kernel log."
                            : "Cannot read " + file + ": " + SafeFiles.cause(e) + ".",
                    e);
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
    }

    public static SavedHealth parse(String text, LogTimes times) {
        if (text.isBlank()) {
            throw new BadInputException(
                    "It is empty. A login that may not read the kernel log gets such an answer too.");
        }
        // A kernel log comes first, since a process name in it may look like anything.
        if (text.contains("NVRM: Xid")
                || KERNEL_LINE
                        .matcher(text)
                        .region(0, Math.min(text.length(), 1 << 20))
                        .find()) {
            return new SavedHealth(
                    KernelLog.parse(text.lines(), times).byHost().entrySet().stream()
                            .map(host -> scan(host.getKey(), List.of(), Optional.empty(), times.now())
                                    .with(host.getValue()))
                            .toList(),
                    List.of(),
                    cutOff(text, times));
        }
        if (text.contains("Operation not permitted") || text.contains("-- No entries --")) {
            throw new BadInputException(
                    "It is what a login gets that may not read the kernel log. Save the log as root.");
        }
        if (text.contains("\"DCGM ")) {
            List<Verification.Check> tests = DcgmReport.parse(text);
            return new SavedHealth(
                    List.of(),
                    tests,
                    tests.stream()
                            .filter(test -> test.result() == Verification.Result.SKIPPED)
                            .map(Verification.Check::sentence)
                            .toList());
        }
        NvidiaSmi.Report report = cards(text);
        List<String> gaps = report.cards().stream()
                .flatMap(card -> unreported(card).stream())
                .toList();
        return new SavedHealth(
                List.of(scan(
                        "",
                        report.cards(),
                        Optional.of(new ScanFault(ScanFault.Kind.DRIVER_ERROR, String.join(" ", report.failures())))
                                .filter(fault -> !report.failures().isEmpty()),
                        times.now())),
                List.of(),
                gaps);
    }

    private static List<String> cutOff(String text, LogTimes times) {
        String last = text.substring(text.lastIndexOf('\n') + 1);
        return (last.contains("NVRM: X") || last.contains("SXid"))
                        && !last.contains(", ")
                        && KernelLog.parse(Stream.of(last), times).events().isEmpty()
                ? List.of("The last line is cut off, and may be a fault: " + Words.quoted(last))
                : List.of();
    }

    private static NvidiaSmi.Report cards(String text) {
        if (text.contains("Replay Errors") || text.contains("CRC Errors")) {
            throw new BadInputException(
                    "It holds NVLink error counters, which mean something only as a rate. Give the output"
                            + " of 'nvidia-smi nvlink -s'.");
        }
        if (text.contains("CPU Affinity")) {
            throw new BadInputException(
                    "It is the output of 'nvidia-smi topo -m', which tells nothing of health. Give that of"
                            + " 'nvidia-smi nvlink -s'.");
        }
        NvidiaSmi.Report report = text.contains("NVSMI LOG")
                ? SmiText.report(SmiText.fromText(text))
                : !text.contains("<gpu id=")
                                && CSV_HEAD.matcher(text.stripLeading()).lookingAt()
                        ? SmiText.report(SmiText.fromCsv(text))
                        : NvidiaSmi.read(text, "");
        if (report.failures().contains(NvidiaSmi.MALFORMED)) {
            throw new BadInputException("The XML of a card is cut off or malformed.");
        }
        if (!report.cards().isEmpty() || !report.failures().isEmpty()) {
            return report;
        }
        List<Card> cards = new ArrayList<>();
        NvLinks.parse(text)
                .forEach((uuid, links) ->
                        cards.add(SmiText.card(cards.size(), uuid, "", "", Vitals.UNKNOWN.with(links))));
        if (cards.stream().allMatch(card -> card.vitals().values().isEmpty())) {
            throw new BadInputException(
                    text.contains("in MIG mode")
                            ? "nvidia-smi does not report the links of a card in MIG mode."
                            : "It is neither a kernel log nor the output of 'nvidia-smi -q', '--query-gpu',"
                                    + " 'nvlink -s' or 'dcgmi diag -j'.");
        }
        return new NvidiaSmi.Report(cards, List.of());
    }

    private static Optional<String> unreported(Card card) {
        List<String> missing = Words.nonEmpty(
                card.vitals().get(Vital.ECC_UNCORRECTED).isEmpty() ? "ECC errors" : "",
                card.vitals()
                                .get(Vital.REMAP_PENDING)
                                .or(() -> card.vitals().get(Vital.RETIREMENT_PENDING))
                                .isEmpty()
                        ? "remapped rows"
                        : "");
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(Words.printable(card.bus()) + " does not report " + String.join(" or ", missing) + ".");
    }

    private static NodeScan scan(String node, List<Card> cards, Optional<ScanFault> fault, Instant now) {
        return new NodeScan(node, now, List.of(), cards, List.of(), Map.of(), fault);
    }
}
