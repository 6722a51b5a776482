package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns for a terminal. Every cell is made printable. */
final class TextTable {
    private final List<List<String>> rows = new ArrayList<>();

    TextTable(String... headings) {
        add(headings);
    }

    void add(String... cells) {
        rows.add(Stream.of(cells).map(Words::printable).toList());
    }

    void print(PrintWriter out) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            text.append(IntStream.range(0, row.size())
                            .mapToObj(i -> row.get(i)
                                    + " ".repeat(widths[i] - row.get(i).length()))
                            .collect(joining("  "))
                            .stripTrailing())
                    .append('\n');
        }
        out.print(text);
    }
}
