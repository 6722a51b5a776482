package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;
import javafx.scene.layout.VBox;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;
import org.fxmisc.richtext.LineNumberFactory;
import org.fxmisc.richtext.model.StyleSpansBuilder;

/** The controller's config files with the staged edits made. It marks the selected nodes' lines, the edited lines, and the lines with findings. */
final class FilesPane extends VBox {
    private static final Pattern TOKEN = Pattern.compile("(#.*)|(?<![^\\s])[\\w-]++(?==)");

    private final ComboBox<String> name = new ComboBox<>();
    private final CodeArea text = new CodeArea();
    private Optional<Staging.State> staged = Optional.empty();
    private List<String> nodes = List.of();

    FilesPane() {
        setId("files");
        name.setAccessibleText("File");
        name.getStyleClass().add(Styles.SMALL);
        text.setEditable(false);
        text.setWrapText(true);
        text.setAccessibleText("The file's text");
        getChildren()
                .addAll(
                        Widgets.styled(
                                Widgets.row(
                                        10,
                                        name,
                                        Widgets.label("Blue: the selected nodes. Green: staged.", "muted", "fine")),
                                "files-head"),
                        Widgets.tall(new VirtualizedScrollPane<>(text)));
        onChange(this::fill, name.valueProperty());
    }

    void show(Staging.State state, List<String> selected) {
        if (staged.filter(old -> old.draft().equals(state.draft())).isPresent() && nodes.equals(selected)) {
            return;
        }
        staged = Optional.of(state);
        nodes = selected;
        List<String> names = state.draft().after().main().files().stream()
                .map(ConfigFile::name)
                .toList();
        if (!names.equals(name.getItems())) {
            name.getItems().setAll(names);
            name.getSelectionModel().select(Math.max(0, names.indexOf(ConfigSet.GRES)));
        }
        fill();
    }

    private void fill() {
        staged.ifPresent(state -> state.draft()
                .after()
                .main()
                .file(String.valueOf(name.getValue()))
                .ifPresent(file -> fill(state, file)));
    }

    private void fill(Staging.State state, ConfigFile file) {
        ConfigSet files = state.draft().after().main();
        Set<Integer> ofNodes = nodes.stream()
                .flatMap(node -> Stream.ofNullable(files.nodes().get(node)))
                .flatMap(config -> Stream.concat(config.slurmLines().stream().limit(1), config.gresLines().stream()))
                .filter(line -> line.file().name().equals(file.name()))
                .map(ConfigLine::number)
                .collect(toSet());
        Set<String> before = state.draft().before().main().file(file.name()).stream()
                .flatMap(old -> old.withoutPasswords().text().lines())
                .collect(toSet());
        Map<Integer, List<Finding>> findings = state.findings().stream()
                .filter(finding -> finding.file().equals(file.name()))
                .collect(groupingBy(Finding::line));
        List<String> lines = file.withoutPasswords().text().lines().toList();
        // A finding follows its line as a comment, so that it can be read without a pointer.
        String shown = IntStream.range(0, lines.size())
                .mapToObj(i -> Words.printableLines(lines.get(i))
                        + findings.getOrDefault(i + 1, List.of()).stream()
                                .map(finding -> "  #⚠ " + Words.printable(finding.message()))
                                .collect(joining()))
                .collect(joining("\n"));
        if (!shown.equals(text.getText())) {
            text.replaceText(shown);
            highlight(shown);
            text.setParagraphGraphicFactory(LineNumberFactory.get(text));
        }
        int first = -1;
        for (int i = 0; i < lines.size(); i++) {
            List<String> marks = findings.containsKey(i + 1)
                    ? List.of("line-"
                            + Widgets.tone(requireNonNull(findings.get(i + 1)).get(0)))
                    : !before.contains(lines.get(i))
                            ? List.of("line-staged")
                            : ofNodes.contains(i + 1) ? List.of("line-selected") : List.of();
            first = first < 0 && ofNodes.contains(i + 1) ? i : first;
            if (!marks.equals(List.copyOf(text.getParagraph(i).getParagraphStyle()))) {
                text.setParagraphStyle(i, marks);
            }
        }
        text.moveTo(Math.max(0, first), 0);
        text.showParagraphAtTop(Math.max(0, first - 2));
    }

    private void highlight(String shown) {
        StyleSpansBuilder<Collection<String>> spans = new StyleSpansBuilder<>();
        int end = 0;
        for (Matcher token = TOKEN.matcher(shown); token.find(); end = token.end()) {
            spans.add(List.of(), token.start() - end)
                    .add(List.of(token.group(1) == null ? "setting-key" : "comment"), token.end() - token.start());
        }
        text.setStyleSpans(0, spans.add(List.of(), shown.length() - end).create());
    }
}
