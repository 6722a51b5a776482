package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.ReplaceText;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.geometry.Insets;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.VBox;
import javafx.util.Duration;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;
import org.fxmisc.richtext.LineNumberFactory;
import org.fxmisc.richtext.model.StyleSpansBuilder;
import org.fxmisc.richtext.model.TwoDimensional;
import org.jspecify.annotations.Nullable;

/**
 * An editor of the controller's config files, with the staged edits made. What is typed is staged after a short pause. It
 * marks the selected nodes' lines, the edited lines, and the lines with findings.
 */
final class FilesPane extends VBox {
    private static final Pattern TOKEN = Pattern.compile("(#.*)|(?<![^\\s])[\\w-]++(?==)");

    private final Staging staging;
    private final ComboBox<String> name = new ComboBox<>();
    private final CodeArea text = new CodeArea();
    private final Hyperlink finding = Widgets.link("", this::goToFinding);
    private final PauseTransition typing = new PauseTransition(Duration.millis(250));
    private Optional<Staging.State> staged = Optional.empty();
    private List<String> nodes = List.of();
    private NavigableMap<Integer, List<Finding>> findings = new TreeMap<>();

    /** What the text was filled from. Typing stages one edit on top of its edits. */
    private @Nullable Draft base;

    private String shownName = "";
    private List<ConfigEdit> lastStaged = List.of();
    private boolean isFilling;
    private boolean hasUnstagedText;

    FilesPane(Staging staging) {
        this.staging = staging;
        setId("files");
        name.setId("file-name");
        name.setAccessibleText("File");
        name.getStyleClass().add(Styles.SMALL);
        text.setId("file-text");
        text.setWrapText(true);
        text.setAccessibleText("The file's text");
        text.setParagraphGraphicFactory(LineNumberFactory.get(text));
        finding.setId("file-finding");
        finding.accessibleTextProperty().bind(finding.textProperty().map("Finding: "::concat));
        finding.setWrapText(true);
        finding.setMinHeight(USE_PREF_SIZE);
        finding.getStyleClass().add("fine");
        setMargin(finding, new Insets(6, 12, 6, 12));
        getChildren()
                .addAll(
                        Widgets.styled(
                                Widgets.row(
                                        10,
                                        name,
                                        Widgets.label(
                                                "Type to edit. Blue: selected nodes. Green: staged.", "muted", "fine")),
                                "files-head"),
                        Widgets.tall(new VirtualizedScrollPane<>(text)),
                        finding);
        typing.setOnFinished(event -> stageText());
        text.plainTextChanges().subscribe(change -> {
            highlight(change.getPosition(), change.getInsertionEnd());
            if (!isFilling) {
                hasUnstagedText = true;
                typing.playFromStart();
            }
        });
        onChange(
                () -> {
                    stageText();
                    fill(true);
                },
                name.valueProperty());
        onChange(this::showFinding, text.currentParagraphProperty());
    }

    void focus() {
        text.requestFocus();
    }

    /** Stages what has been typed, without waiting for the pause. */
    void stageText() {
        Draft from = base;
        if (!hasUnstagedText || from == null) {
            return;
        }
        hasUnstagedText = false;
        ConfigSet files = from.after().main();
        staging.replace(() -> {
            ReplaceText edit = ReplaceText.typed(files, files.file(shownName).orElseThrow(), text.getText());
            lastStaged = Stream.concat(
                            from.edits().stream(),
                            Stream.of(edit).filter(one -> !one.changes().isEmpty()))
                    .toList();
            return lastStaged;
        });
    }

    void show(Staging.State state, List<String> selected) {
        boolean selectionMoved = !nodes.equals(selected);
        if (staged.filter(old -> old.draft().equals(state.draft())).isPresent() && !selectionMoved) {
            return;
        }
        staged = Optional.of(state);
        nodes = selected;
        List<String> names = state.draft().after().main().files().stream()
                .map(ConfigFile::name)
                .toList();
        if (!names.equals(name.getItems())) {
            String kept = names.contains(shownName)
                    ? shownName
                    : names.contains(ConfigSet.GRES) && !selected.isEmpty() ? ConfigSet.GRES : names.get(0);
            name.getItems().setAll(names);
            name.getSelectionModel().select(kept);
        }
        fill(selectionMoved);
    }

    private void fill(boolean scrolls) {
        staged.ifPresent(state -> state.draft()
                .after()
                .main()
                .file(String.valueOf(name.getValue()))
                .ifPresent(file -> {
                    Draft draft = state.draft();
                    boolean isOwnEdit = base != null
                            && file.name().equals(shownName)
                            && draft.edits().equals(lastStaged)
                            && (hasUnstagedText || draft.before().equals(base.before()));
                    if (!isOwnEdit) {
                        load(draft, file);
                    }
                    mark(state, file, scrolls);
                }));
    }

    private void load(Draft draft, ConfigFile file) {
        base = draft;
        shownName = file.name();
        lastStaged = draft.edits();
        hasUnstagedText = false;
        String shown = ReplaceText.shownText(file);
        if (!shown.equals(text.getText())) {
            isFilling = true;
            text.replaceText(shown);
            text.getUndoManager().forgetHistory();
            text.moveTo(0);
            isFilling = false;
        }
    }

    private void mark(Staging.State state, ConfigFile file, boolean scrolls) {
        ConfigSet files = state.draft().after().main();
        Set<Integer> ofNodes = nodes.stream()
                .flatMap(node -> Stream.ofNullable(files.nodes().get(node)))
                .distinct()
                .flatMap(config -> Stream.concat(config.slurmLines().stream().limit(1), config.gresLines().stream()))
                .filter(line -> line.file().name().equals(file.name()))
                .map(ConfigLine::number)
                .collect(toSet());
        Set<String> before = state.draft().before().main().file(file.name()).stream()
                .flatMap(old -> ReplaceText.shownText(old).lines())
                .collect(toSet());
        findings = state.findings().stream()
                .filter(one -> one.file().equals(file.name()) && one.line() > 0)
                .collect(groupingBy(Finding::line, TreeMap::new, toList()));
        int first = -1;
        for (int i = 0; i < text.getParagraphs().size(); i++) {
            String line = text.getText(i);
            List<Finding> here = findings.get(i + 1);
            List<String> marks = here != null
                    ? List.of("line-" + Widgets.tone(here.get(0)))
                    : !line.isEmpty() && !before.contains(line)
                            ? List.of("line-staged")
                            : ofNodes.contains(i + 1) ? List.of("line-selected") : List.of();
            first = first < 0 && ofNodes.contains(i + 1) ? i : first;
            if (!marks.equals(List.copyOf(text.getParagraph(i).getParagraphStyle()))) {
                text.setParagraphStyle(i, marks);
            }
        }
        if (scrolls) {
            text.moveTo(Math.max(0, first), 0);
            text.showParagraphAtTop(Math.max(0, first - 2));
        }
        showFinding();
    }

    /** That of the caret's line, or else the first of the worst. */
    private Optional<Finding> shownFinding() {
        return findings
                .getOrDefault(
                        text.getCurrentParagraph() + 1,
                        findings.values().stream().flatMap(List::stream).toList())
                .stream()
                .min(Comparator.comparing(Finding::severity));
    }

    private void showFinding() {
        Widgets.show(finding, shownFinding().isPresent());
        shownFinding().ifPresent(one -> {
            finding.setText(Words.printable("Line " + one.line() + ": " + one.message() + " " + one.fix()));
        });
    }

    private void goToFinding() {
        shownFinding().filter(one -> one.line() <= text.getParagraphs().size()).ifPresent(one -> {
            text.moveTo(one.line() - 1, 0);
            text.requestFollowCaret();
            focus();
        });
    }

    /** Only the lines between the two positions are styled anew. */
    private void highlight(int from, int to) {
        int start = text.getAbsolutePosition(
                text.offsetToPosition(from, TwoDimensional.Bias.Forward).getMajor(), 0);
        int last = text.offsetToPosition(Math.min(to, text.getLength()), TwoDimensional.Bias.Forward)
                .getMajor();
        String part = text.getText(start, text.getAbsolutePosition(last, text.getParagraphLength(last)));
        StyleSpansBuilder<Collection<String>> spans = new StyleSpansBuilder<>();
        int end = 0;
        for (Matcher token = TOKEN.matcher(part); token.find(); end = token.end()) {
            spans.add(List.of(), token.start() - end)
                    .add(List.of(token.group(1) == null ? "setting-key" : "comment"), token.end() - token.start());
        }
        text.setStyleSpans(start, spans.add(List.of(), part.length() - end).create());
    }
}
