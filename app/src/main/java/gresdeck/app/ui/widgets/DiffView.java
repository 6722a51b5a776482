package gresdeck.app.ui.widgets;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.text.Words;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.text.Text;
import javafx.scene.text.TextFlow;

/** Shows diff lines, and highlights the words that differ. */
public final class DiffView {
    private static final int MAX_LINES = 300;
    private static final Pattern PIECE = Pattern.compile("[^\\s,=]+|[\\s,=]+");

    private DiffView() {}

    public static VBox of(List<String> lines) {
        VBox view = Widgets.styled(new VBox(), "code", "mono", "diff");
        int hunkStart = 0;
        for (int i = 0; i < Math.min(lines.size(), MAX_LINES); i++) {
            hunkStart = lines.get(i).startsWith("@") ? i : hunkStart;
            view.getChildren().add(line(lines.get(i), lines.subList(hunkStart, lines.size())));
        }
        if (lines.size() > MAX_LINES) {
            view.getChildren().add(Widgets.label("… and " + (lines.size() - MAX_LINES) + " more lines", "muted"));
        }
        return view;
    }

    private static TextFlow line(String line, List<String> fromHunk) {
        char sign = line.charAt(0);
        String otherSign = sign == '+' ? "-" : "+";
        Set<String> other = fromHunk.stream()
                .skip(1)
                .takeWhile(next -> !next.startsWith("@"))
                .filter(next -> next.startsWith(otherSign))
                .flatMap(next -> PIECE.matcher(next.substring(1)).results())
                .map(MatchResult::group)
                .collect(toSet());
        TextFlow flow = Widgets.styled(
                new TextFlow(),
                "line",
                sign == '+' ? "added" : sign == '-' ? "removed" : sign == '@' ? "place" : "same");
        flow.setMinHeight(Region.USE_PREF_SIZE);
        flow.getChildren().add(new Text(sign == '@' ? line.substring(3) : sign + " "));
        PIECE.matcher(sign == '@' ? "" : Words.shortened(line.substring(1), 2000))
                .results()
                .map(MatchResult::group)
                .forEach(piece -> {
                    Text text = new Text(Words.printable(piece));
                    flow.getChildren().add(other.contains(piece) ? text : Widgets.styled(text, "changed"));
                });
        return flow;
    }
}
