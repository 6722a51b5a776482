package gresdeck.model.usage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a row of {@code sacct --delimiter=,}, which quotes nothing, although TRES and node ranges hold commas. */
final class CommaCells {
    private static final Pattern TRES = Pattern.compile("(billing|cpu|mem|node|energy|(gres|license|bb)/[^=,]+)=\\S*");

    private CommaCells() {}

    static List<String> split(String line) {
        List<String> cells = new ArrayList<>();
        Set<String> tresInCell = new HashSet<>();
        StringBuilder cell = new StringBuilder();
        boolean inRange = false;
        for (String piece : line.split(",", -1)) {
            Matcher tres = TRES.matcher(piece);
            boolean isTres = tres.matches();
            // A name that comes again begins the next column, as AllocTRES after ReqTRES.
            if (inRange || (isTres && !tresInCell.isEmpty() && !tresInCell.contains(tres.group(1)))) {
                cell.append(',');
            } else {
                cells.add(cell.toString());
                cell.setLength(0);
                tresInCell.clear();
            }
            cell.append(piece);
            if (isTres) {
                tresInCell.add(tres.group(1));
            }
            inRange = piece.lastIndexOf('[') > piece.lastIndexOf(']') || (inRange && piece.indexOf(']') < 0);
        }
        cells.add(cell.toString());
        return new ArrayList<>(cells.subList(1, cells.size()));
    }
}
