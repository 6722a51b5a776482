package gresdeck.model.usage;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Splits sacct's output into rows: that of -P or -p with any delimiter, the table that it prints without them, and CSV. */
final class SacctText {
    private static final Pattern HEADER = Pattern.compile("[A-Za-z]+ ?([^\\w\\s]{1,4}|\\t) ?[A-Za-z].*");
    private static final Pattern RULE = Pattern.compile(" *-+( -+)+ *");
    private static final Pattern NO_ROW = Pattern.compile("[\\s|`]*+");
    private static final Pattern QUOTED_LIST = Pattern.compile("(^|,)\"[^\",]*+,[^\"]*+\"(,|$)");
    private static final Pattern DASHES = Pattern.compile("-+");

    /** Users write these, so they may hold the delimiter and line breaks. */
    private static final Pattern FREE_TEXT = Pattern.compile(
            "JobName|Name|SubmitLine|.*Comment|WorkDir|Constraints|Extra|Container|Std(In|Out|Err)|WCKey",
            Pattern.CASE_INSENSITIVE);

    final List<String> header;
    private final List<String> lines;
    private final String headerLine;
    private final String delimiter;
    private final boolean isQuoted;
    private final List<MatchResult> spans;
    private final int firstFree;
    private final int lastFree;
    private final int idColumn;
    private int next;

    SacctText(String text) {
        lines = text.lines().toList();
        int at = IntStream.range(0, lines.size())
                .filter(this::isHeader)
                .findFirst()
                .orElseThrow(() -> new BadInputException((text.isBlank()
                                ? "The output of sacct is empty."
                                : "This is not the output of sacct with its header line.")
                        + Sacct.HOW));
        boolean isTable = hasRuleBelow(at);
        headerLine = lines.get(at).strip();
        String headings = headerLine.replace("\"", "");
        delimiter = isTable ? "" : HEADER.matcher(headings).replaceFirst("$1");
        isQuoted = delimiter.length() == 1
                && (!headings.equals(headerLine)
                        || (delimiter.equals(",") && lines.stream().anyMatch(QUOTED_LIST.asPredicate())));
        spans = isTable ? DASHES.matcher(lines.get(at + 1)).results().toList() : List.of();
        // With -p, the line ends in the delimiter, which may be a tab.
        String end = delimiter.equals("\t") && lines.get(at).endsWith("\t") ? "\t" : "";
        header = (isTable ? List.of(headings.split("\\s+")) : split(headings + end))
                .stream().map(String::strip).map(Sacct::asSacctSpells).toList();
        if (isTable && spans.size() != header.size()) {
            throw new BadInputException("The headings of sacct's table do not match its columns." + Sacct.HOW);
        }
        int[] free = IntStream.range(0, header.size())
                .filter(i -> FREE_TEXT.matcher(header.get(i)).matches())
                .toArray();
        firstFree = free.length == 0 ? -1 : free[0];
        lastFree = free.length == 0 ? -1 : free[free.length - 1];
        idColumn = header.indexOf(header.contains("JobID") ? "JobID" : "JobIDRaw");
        next = at + 1;
    }

    private boolean isHeader(int at) {
        String line = lines.get(at).strip().replace("\"", "");
        return Words.lower(line).contains("jobid")
                && !line.contains("sacct ")
                && (hasRuleBelow(at) || HEADER.matcher(line).matches());
    }

    private boolean hasRuleBelow(int at) {
        return at + 1 < lines.size()
                && lines.get(at + 1).length() < 2000
                && RULE.matcher(lines.get(at + 1)).matches();
    }

    boolean isTable() {
        return delimiter.isEmpty();
    }

    /** Each row has one cell for each heading. */
    void forEachRow(Consumer<List<String>> action) {
        if (isQuoted) {
            forEachQuotedRow(action);
        }
        while (next < lines.size()) {
            String line = lines.get(next++);
            if (isRow(line)) {
                action.accept(isTable() ? cut(line) : delimited(line));
            }
        }
    }

    /** For the line that was just taken. */
    private boolean isRow(String line) {
        boolean isPrompt = next == lines.size() && line.matches("[^|]*[$#] *");
        return !NO_ROW.matcher(line).matches()
                && !isPrompt
                && !line.startsWith("sacct: ")
                && !line.strip().equals(headerLine)
                && !(isTable() && line.strip().startsWith("--"));
    }

    private void forEachQuotedRow(Consumer<List<String>> action) {
        StringJoiner rows = new StringJoiner("\n");
        while (next < lines.size()) {
            String line = lines.get(next++);
            if (isRow(line)) {
                rows.add(line);
            }
        }
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .get();
        try (CSVParser parser = CSVParser.parse(rows.toString(), format)) {
            for (CSVRecord row : parser) {
                if (row.size() != header.size()) {
                    throw damagedAt(String.join(delimiter, row));
                }
                action.accept(row.toList());
            }
        } catch (IOException | UncheckedIOException e) {
            throw new BadInputException(
                    "The output of sacct is cut off, or a quote in it is not closed." + Sacct.HOW, e);
        }
    }

    private static BadInputException damagedAt(String line) {
        return new BadInputException("The output of sacct is cut off, or a field holds the delimiter, at "
                + Words.quoted(line) + "." + Sacct.HOW);
    }

    /** sacct pads its columns by bytes, so a name outside ASCII moves those after it. */
    private List<String> cut(String line) {
        return Stream.of(line, new String(line.getBytes(UTF_8), StandardCharsets.ISO_8859_1))
                .filter(text ->
                        spans.stream().allMatch(span -> span.end() >= text.length() || text.charAt(span.end()) == ' '))
                .findFirst()
                .map(text -> spans.stream()
                        .map(span -> text.substring(
                                        Math.min(span.start(), text.length()), Math.min(span.end(), text.length()))
                                .strip())
                        .toList())
                .orElseThrow(() -> new BadInputException("A line of sacct's table does not keep to its columns: "
                        + Words.quoted(line) + "." + Sacct.HOW));
    }

    private List<String> delimited(String first) {
        List<String> cells = split(first);
        while (next < lines.size()
                && (cells.size() < header.size() || (lastFree == header.size() - 1 && !beginsRow(lines.get(next))))) {
            List<String> more = split(lines.get(next++));
            cells.addAll(more.subList(1, more.size()));
        }
        int extra = cells.size() - header.size();
        boolean mayBeOfList = delimiter.equals(",") && (header.contains("NodeList") || header.contains("Partition"));
        if (extra > 0
                && !mayBeOfList
                && firstFree >= 0
                && header.subList(firstFree, lastFree).stream().noneMatch(Sacct::reads)) {
            cells.subList(firstFree, firstFree + extra).clear();
        } else if (extra != 0) {
            throw damagedAt(first);
        }
        return cells;
    }

    /** A line with a time where Start stands is a row too, so that a damaged one is refused and not taken for text. */
    private boolean beginsRow(String line) {
        List<String> cells = split(line);
        int start = header.indexOf("Start");
        return line.strip().equals(headerLine)
                || (cells.size() > 1
                        && (idColumn > firstFree
                                || (idColumn >= 0
                                        && idColumn < cells.size()
                                        && cells.get(idColumn).strip().matches("\\d{1,10}([_+.]\\S+)?"))
                                || (start >= 0
                                        && start < cells.size()
                                        && cells.get(start).matches("\\d{4}-.*T.*"))));
    }

    private List<String> split(String line) {
        if (delimiter.equals(",")) {
            return CommaCells.split(line);
        }
        List<String> cells = new ArrayList<>(16);
        int from = 0;
        for (int to = line.indexOf(delimiter); to >= 0; to = line.indexOf(delimiter, from)) {
            cells.add(line.substring(from, to));
            from = to + delimiter.length();
        }
        cells.add(line.substring(from));
        return cells;
    }
}
