package gresdeck.app.ui.inspector;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.jobs.JobsViewModel;
import gresdeck.app.ui.review.LimitForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.BriefingViewModel;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.notice.Briefing;
import gresdeck.model.place.WaitCause;
import gresdeck.model.text.Words;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The side panel while nothing is selected: the answers to the morning's questions. Each leads to its evidence. */
final class BriefingPane extends TextPane {
    private static final double HEADING_HEIGHT = 31;
    private static final double ITEM_HEIGHT = 37;
    private static final double LINE_HEIGHT = 15;
    private static final int MAX_DETAIL_LINES = 3;

    private final ViewState state;
    private final UiServices ui;
    private final JobsViewModel jobs;
    private final BriefingViewModel model;
    private final ObservableValue<Number> room;
    private final Set<Briefing.Topic> unfolded = EnumSet.noneOf(Briefing.Topic.class);
    private List<Object> shown = List.of();

    /** {@code room} is the height that is in view. */
    BriefingPane(
            ViewState state, UiServices ui, DoctorViewModel doctor, JobsViewModel jobs, ObservableValue<Number> room) {
        super(0);
        this.state = state;
        this.ui = ui;
        this.jobs = jobs;
        this.room = room;
        setId("morning");
        model = new BriefingViewModel(ui.connection(), doctor, ui.preferences(), state.now);
        follow(betweenClicks(this, this::fill), model.briefing, room);
    }

    private void fill() {
        Optional<Briefing> briefing = model.briefing.get();
        List<Briefing.Section> sections = briefing.map(Briefing::sections).orElse(List.of());
        List<String> gaps = Stream.concat(
                        briefing.stream().flatMap(known -> known.status().assessment().unchecked().stream()),
                        ui.connection().session().stream()
                                .flatMap(session ->
                                        Words.nonEmpty(session.recorder().problem()).stream()))
                .toList();
        double forItems = room.getValue().doubleValue() - (sections.size() + 1) * HEADING_HEIGHT - 12;
        int[] counts = share(sections, (int) (forItems / ITEM_HEIGHT));
        double spareOfEach = forItems / Math.max(1, IntStream.of(counts).sum()) - ITEM_HEIGHT;
        // Most details need one line, which leaves room for the longer ones.
        int lines = spareOfEach < LINE_HEIGHT ? 1 : MAX_DETAIL_LINES;
        List<Object> content = List.of(
                sections.stream()
                        .map(section -> List.of(
                                section.figure(),
                                section.items().stream()
                                        .map(item -> List.of(item.title(), item.detail(), item.tone()))
                                        .toList()))
                        .toList(),
                gaps,
                Arrays.toString(counts),
                lines,
                ui.connection().canChange());
        if (content.equals(shown)) {
            return;
        }
        shown = content;
        replace(verdict(briefing, gaps));
        IntStream.range(0, sections.size()).forEach(index -> addSection(sections.get(index), counts[index], lines));
    }

    /** Gives the sections their items in turns, for as long as there is room. */
    private int[] share(List<Briefing.Section> sections, int items) {
        int[] counts = new int[sections.size()];
        int left = Math.max(sections.size(), items);
        for (int round = 0; round < items + 1; round++) {
            for (int index = 0; index < counts.length; index++) {
                if (left > 0 && counts[index] < sections.get(index).items().size()) {
                    counts[index]++;
                    left--;
                }
            }
        }
        IntStream.range(0, counts.length)
                .filter(index -> unfolded.contains(sections.get(index).topic()))
                .forEach(index -> counts[index] =
                        Math.min(100, sections.get(index).items().size()));
        return counts;
    }

    private HBox verdict(Optional<Briefing> briefing, List<String> gaps) {
        String text = briefing.map(Briefing::status)
                .map(status -> status.assessment().choose("Nothing needs you", "No verdict yet", status.needs()))
                .orElse("Looking…");
        Hyperlink unchecked = Widgets.styled(
                Widgets.link("Not all checked", () -> {
                    TextPane body = new TextPane(0);
                    gaps.stream().limit(60).forEach(gap -> body.addText(Widgets.clip(gap, 600)));
                    Sheet sheet = new Sheet("Not checked", 720, body);
                    sheet.setButtons("Close");
                    ui.dialogs().show(sheet);
                }),
                "warning",
                "need",
                "fine");
        unchecked.setGraphic(Icons.of(Feather.EYE_OFF));
        unchecked.setMinWidth(Region.USE_PREF_SIZE);
        Widgets.show(unchecked, !gaps.isEmpty());
        return Widgets.styled(Widgets.row(8, Widgets.label(text, "verdict"), Widgets.spacer(), unchecked), "topic-row");
    }

    private void addSection(Briefing.Section section, int count, int detailLines) {
        HBox head = Widgets.styled(
                Widgets.row(
                        8,
                        Widgets.fixed(Widgets.title(section.topic()), "strong"),
                        Widgets.label(section.figure(), "muted", "fine"),
                        Widgets.spacer()),
                "topic-row",
                "topic");
        if (count < section.items().size() || unfolded.contains(section.topic())) {
            Hyperlink more = Widgets.styled(
                    Widgets.link(unfolded.contains(section.topic()) ? "fewer" : "show all", () -> {
                        if (!unfolded.remove(section.topic())) {
                            unfolded.add(section.topic());
                        }
                        fill();
                    }),
                    "more");
            more.setMinWidth(Region.USE_PREF_SIZE);
            head.getChildren().add(more);
        }
        add(head);
        addAll(section.items().stream().limit(count).map(item -> row(item, detailLines)));
    }

    private HBox row(Briefing.Item item, int detailLines) {
        Label icon = Widgets.styled(
                new Label(
                        "",
                        Icons.of(
                                switch (item.tone()) {
                                    case BAD -> Feather.X_OCTAGON;
                                    case WARNING -> Feather.ALERT_TRIANGLE;
                                    case NOTE -> Feather.CLOCK;
                                    case PLAIN -> Feather.MINUS;
                                })),
                "need",
                Words.lower(item.tone().name()));
        icon.setMinWidth(Region.USE_PREF_SIZE);
        Hyperlink title = Widgets.link(Words.printable(item.title()), () -> open(item));
        title.setAccessibleHelp(Widgets.clip(item.detail(), 300));
        Label detail = Widgets.label(Widgets.clip(item.detail(), 300), "muted", "fine");
        detail.setWrapText(detailLines > 1);
        detail.setMaxHeight(detailLines * LINE_HEIGHT + 3);
        VBox texts = Widgets.growing(new VBox(title, detail));
        texts.setMinWidth(0);
        texts.setOnMouseClicked(event -> open(item));
        Tooltip.install(texts, new Tooltip(Widgets.clip(item.title(), 200) + "\n" + Widgets.clip(item.detail(), 600)));
        HBox row = Widgets.styled(Widgets.row(8, icon, texts), "brief-item");
        if (item.act() != Briefing.Act.NONE && ui.connection().canChange()) {
            row.getChildren()
                    .add(Widgets.styled(
                            Widgets.button(
                                    item.act() == Briefing.Act.EDIT_LIMIT ? "Edit…" : Widgets.title(item.act()) + "…",
                                    () -> act(item)),
                            "brief-action"));
        }
        return row;
    }

    private void open(Briefing.Item item) {
        state.clearFilter();
        switch (item.place()) {
            case NODES -> {
                state.select(item.nodes());
                ui.actions().run(ActionId.SHOW_ON_MAP);
            }
            case IDLE_JOBS -> {
                jobs.onlyIdle.set(true);
                state.page.set(PageId.RUNNING);
            }
            case CAUSE -> {
                jobs.cause.set(Optional.of(WaitCause.Kind.valueOf(item.subject())));
                state.page.set(PageId.QUEUE);
            }
            case CAMPAIGNS -> state.page.set(PageId.CAMPAIGNS);
            case RESERVATIONS -> state.page.set(PageId.RESERVATIONS);
            case JOURNAL -> state.page.set(PageId.JOURNAL);
            case FAILED_JOBS -> {
                state.page.set(PageId.FINISHED);
                state.finishedSearch.set("");
            }
            case OUTAGES -> ui.actions().run(ActionId.SHOW_OUTAGES);
        }
    }

    private void act(Briefing.Item item) {
        if (item.act() == Briefing.Act.EDIT_LIMIT) {
            item.limit().ifPresent(use -> LimitForm.open(ui, use.owner(), Optional.of(use.limit())));
        } else {
            state.select(item.nodes());
            ui.actions().run(ActionId.valueOf(item.act().name()));
        }
    }
}
