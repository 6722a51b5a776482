package gresdeck.model.text;

import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/** Cells that a spreadsheet shows as the text that they are. */
public final class Csv {
    private static final CSVFormat QUOTED =
            CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get();

    private Csv() {}

    public static String cell(String value) {
        String text = Words.printable(value);
        // A spreadsheet would run a cell that starts like a formula.
        if (!text.isBlank() && "=+-@".indexOf(text.strip().charAt(0)) >= 0) {
            text = "'" + text;
        }
        // Some spreadsheets split at semicolons, which the library's own rule would leave unquoted.
        return text.matches(".*[,;\"].*") ? QUOTED.format(text) : text;
    }
}
