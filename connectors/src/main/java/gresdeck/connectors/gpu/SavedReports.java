package gresdeck.connectors.gpu;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Vital;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.ScanCoverage;
import gresdeck.model.health.Verification;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the reports of nvidia-smi, amd-smi and dcgmi in the saved text of one host. It may hold several, with other text between. */
final class SavedReports {
    private static final Pattern TEXT = Pattern.compile(
            "(?i)NVSMI LOG|Attached GPUs\\s+:|Remapped Rows|ECC Errors\\s*$|Recovery Action\\s+:|(?m:^\\s*Fabric\\s*$)",
            Pattern.MULTILINE);
    private static final Pattern XML =
            Pattern.compile("(?i)<gpu\\s+id|<nvidia_smi_log|<ecc_errors>|<remapped_row|<fabric>");
    private static final Pattern CSV = Pattern.compile(
            "ecc\\.errors|remapped_rows\\.|retired_pages\\.|clocks_\\w+_reasons\\.|fabric\\.state|(?<![</])gpu_recovery_action|\\[GPU (requires reset|is lost)]");
    private static final Pattern LINKS =
            Pattern.compile("(?i)Link\\s+\\d+:\\s+(<|[\\d.,]+\\s+GB/s|[\\w ]+:)|links are inactive");
    private static final Pattern AMD = Pattern.compile("(?i)uncorrectable_count|\"gpu_data\"");
    private static final Pattern DCGM = Pattern.compile("\"DCGM |\"test_categories\"");
    private static final Pattern DRIVER_FAILURE = Pattern.compile(
            "Unable to determine the device handle|Failed to initialize NVML|NVIDIA-SMI has failed|GPU requires reset|GPU is lost");
    private static final Pattern ANY = Pattern.compile(Stream.of(TEXT, XML, CSV, LINKS, AMD, DCGM, DRIVER_FAILURE)
            .map(kind -> "(?:" + kind.pattern() + ")")
            .collect(joining("|")));
    private static final Pattern ATTACHED =
            Pattern.compile("Attached GPUs\\s+:\\s+(\\d{1,4})|<attached_gpus>(\\d{1,4})<");

    /** The cards that need an NVSwitch fabric, or report that they have none. */
    private static final Pattern HAS_FABRIC_SECTION = Pattern.compile("(?!.*(PCIe|NVL)).*\\bG?[HB][1-38]00\\b.*");

    final List<Card> cards = new ArrayList<>();
    final List<String> failures = new ArrayList<>();
    final List<Verification.Check> tests = new ArrayList<>();

    /** What looks like a report and was not read. */
    final List<String> notUnderstood = new ArrayList<>();

    /** What the reports do not tell. */
    final List<String> unreported = new ArrayList<>();

    private final String text;

    SavedReports(String text) {
        this.text = text;
        read(XML, "nvidia-smi's XML", this::readXml);
        read(TEXT, "the output of 'nvidia-smi -q'", () -> add(SmiText.report(SmiText.fromText(text))));
        read(CSV, "the output of 'nvidia-smi --query-gpu'", this::readCsv);
        ATTACHED.matcher(text)
                .results()
                .findFirst()
                .map(count -> Integer.parseInt(requireNonNullElse(count.group(1), count.group(2))))
                .filter(count -> !cards.isEmpty() && cards.size() + failures.size() < count)
                .ifPresent(count -> unreported.add(
                        "The report has " + cards.size() + " of " + Words.count(count, "attached GPU") + "."));
        cards.forEach(this::noteUnreported);
        noteUnplacedFaults();
        read(LINKS, "the output of 'nvidia-smi nvlink'", this::readLinks);
        read(AMD, "the output of 'amd-smi metric --json'", this::readAmd);
        read(DCGM, "the output of 'dcgmi diag -j'", () -> tests.addAll(DcgmReport.parse(text)));
        if (!XML.matcher(text).find()) {
            failures.addAll(NvidiaSmi.read(text, "").failures());
        }
        if (failures.isEmpty()
                && cards.stream().noneMatch(card -> card.vitals().isSet(Vital.RESET_REQUIRED))
                && DRIVER_FAILURE.matcher(text).find()) {
            notUnderstood.add("It has an error of the driver that could not be put down to a card.");
        }
        ScanCoverage.unclear(cards).forEach(notUnderstood::add);
        tests.stream()
                .filter(test -> test.result() == Verification.Result.SKIPPED)
                .map(Verification.Check::sentence)
                .forEach(unreported::add);
    }

    static boolean mentionsOne(String line) {
        return ANY.matcher(line).find();
    }

    boolean isEmpty() {
        return cards.isEmpty() && failures.isEmpty() && tests.isEmpty();
    }

    /** The reader returns whether it found anything. */
    private void read(Pattern sign, String kind, BooleanSupplier reader) {
        if (sign.matcher(text).find() && !reader.getAsBoolean()) {
            notUnderstood.add("It seems to hold " + kind
                    + ", in a form that could not be read. Save that as the program prints it.");
        }
    }

    private boolean add(NvidiaSmi.Report report) {
        failures.addAll(report.failures());
        return cards.addAll(report.cards()) || !report.failures().isEmpty();
    }

    private boolean readXml() {
        NvidiaSmi.Report report = NvidiaSmi.read(text, "");
        if (report.failures().contains(NvidiaSmi.MALFORMED)) {
            throw new BadInputException("The XML of a card is cut off or malformed.");
        }
        return add(report);
    }

    private boolean readCsv() {
        List<String> lines =
                text.lines().dropWhile(line -> !CSV.matcher(line).find()).toList();
        if (lines.get(0).contains("[GPU ")) {
            return !cards.isEmpty();
        }
        return add(SmiText.report(SmiText.fromCsv(
                lines, row -> notUnderstood.add("A row does not fit the header: " + Words.quoted(row.strip())))));
    }

    private boolean readLinks() {
        Map<String, String> names = new HashMap<>();
        Pattern.compile("GPU \\d+: (.*) \\(UUID: ([\\w-]+)\\)")
                .matcher(text)
                .results()
                .forEach(card -> names.put(card.group(2), card.group(1)));
        List<Card> linked = new ArrayList<>();
        NvLinks.parse(text).forEach((uuid, links) -> {
            if (!links.isEmpty()) {
                linked.add(SmiText.card(
                        linked.size(), uuid, "", names.getOrDefault(uuid, ""), Vitals.UNKNOWN.with(links)));
            }
        });
        if (!linked.isEmpty()
                && linked.stream()
                        .allMatch(card -> card.vitals().get(Vital.NVLINKS_UP).equals(Optional.of(0L)))) {
            unreported.add("No NVLink is up. The output does not tell whether that is meant.");
        }
        return cards.addAll(linked);
    }

    private boolean readAmd() {
        List<Card> found = AmdSmi.fromAmdSmi(List.of(text), Map.of()).stream()
                .map(card -> SmiText.card(
                        card.index(),
                        card.uuid(),
                        card.bus().isEmpty() ? "GPU " + card.index() : card.bus(),
                        card.name(),
                        card.vitals()))
                .toList();
        found.stream()
                .filter(card -> card.vitals().get(Vital.ECC_UNCORRECTED).isEmpty())
                .forEach(card -> unreported.add(Words.printable(card.bus()) + " does not report ECC errors."));
        return cards.addAll(found);
    }

    /** A value means nothing outside its section, and a pasted report may have lost its indentation or a heading. */
    private void noteUnplacedFaults() {
        BiConsumer<String, Predicate<Vitals>> account = (line, isRead) -> {
            List<String> found = Pattern.compile("(?i)" + line)
                    .matcher(text)
                    .results()
                    .map(MatchResult::group)
                    .toList();
            if (found.size() > cards.stream().map(Card::vitals).filter(isRead).count()) {
                notUnderstood.add("The line " + Words.quoted(found.get(0).replaceAll("\\s+", " "))
                        + " is not in the section where nvidia-smi prints it.");
            }
        };
        account.accept(
                "\\bPending[ \\t]+: Yes",
                vitals -> vitals.isSet(Vital.REMAP_PENDING) || vitals.isSet(Vital.RETIREMENT_PENDING));
        account.accept("Failure Occurred[ \\t]+: Yes", vitals -> vitals.isSet(Vital.REMAP_FAILED));
        account.accept(
                "\\bState[ \\t]+: (In Progress|Not Started)",
                vitals -> !vitals.fabric().state().isEmpty()
                        && !vitals.fabric().state().equals("Completed"));
    }

    private void noteUnreported(Card card) {
        Vitals vitals = card.vitals();
        List<String> missing = Words.nonEmpty(
                vitals.get(Vital.ECC_UNCORRECTED).isEmpty() ? "ECC errors" : "",
                (vitals.get(Vital.REMAP_PENDING).isEmpty()
                                        || vitals.get(Vital.REMAP_FAILED).isEmpty())
                                && vitals.get(Vital.RETIREMENT_PENDING).isEmpty()
                        ? "remapped rows"
                        : "",
                vitals.fabric().state().isEmpty()
                                && HAS_FABRIC_SECTION.matcher(card.name()).matches()
                        ? "its fabric"
                        : "");
        if (!missing.isEmpty()) {
            unreported.add(Words.printable(card.bus()) + " does not report " + String.join(" or ", missing) + ".");
        }
    }
}
