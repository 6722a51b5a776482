package gresdeck.model.fact;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the output of sacctmgr -P or sprio: a header line, then rows with | between their cells. */
public final class Table {
    private Table() {}

    /** Each row by column name. Lines before the header, such as a prompt, are skipped. */
    public static List<Map<String, String>> rows(String text, String program, String requiredColumn) {
        List<List<String>> lines = text.lines()
                .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList())
                .filter(cells -> cells.size() > 1)
                .dropWhile(cells -> !cells.contains(requiredColumn))
                .toList();
        if (lines.isEmpty()) {
            throw new BadInputException("The output of " + program + " has no column " + requiredColumn + ".");
        }
        List<String> header = lines.get(0);
        List<Map<String, String>> rows = new ArrayList<>();
        for (List<String> cells : lines.subList(1, lines.size())) {
            if (cells.size() != header.size()) {
                throw new BadInputException("The output of " + program + " is cut off or malformed at "
                        + Words.quoted(String.join("|", cells)) + ".");
            }
            Map<String, String> row = new HashMap<>();
            IntStream.range(0, cells.size())
                    .filter(i -> !cells.get(i).isEmpty())
                    .forEach(i -> row.put(header.get(i), cells.get(i)));
            rows.add(row);
        }
        return rows;
    }
}
