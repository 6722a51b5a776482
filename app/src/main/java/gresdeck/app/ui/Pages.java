package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.config.ConfigScreen;
import gresdeck.app.ui.doctor.DoctorScreen;
import gresdeck.app.ui.gpus.GpuPage;
import gresdeck.app.ui.jobs.FinishedPage;
import gresdeck.app.ui.jobs.JobsPage;
import gresdeck.app.ui.jobs.LimitsPage;
import gresdeck.app.ui.jobs.SchedulePage;
import gresdeck.app.ui.journal.JournalScreen;
import gresdeck.app.ui.maintenance.CampaignsPage;
import gresdeck.app.ui.maintenance.ReservationsPage;
import gresdeck.app.ui.maintenance.VersionsPage;
import gresdeck.app.ui.map.MapScreen;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.usage.UsageScreen;
import gresdeck.app.ui.whatif.WhatIfPage;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Job;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.controlsfx.control.SegmentedButton;

/** Builds each page when it is first shown or one of its actions is needed, and shows the current one under its screen's tabs. */
final class Pages extends VBox {
    private final Map<PageId, Page> built = new EnumMap<>(PageId.class);
    private final Map<ScreenId, PageId> lastShown = new EnumMap<>(ScreenId.class);
    private final Map<ScreenId, SegmentedButton> tabs = new EnumMap<>(ScreenId.class);
    private final Workspace workspace;
    private final ViewState state;
    private final Colors colors;
    private final HBox tabRow = Widgets.screenHead();
    private final StackPane place = Widgets.tall(new StackPane());

    Pages(Workspace workspace, Colors colors) {
        this.workspace = workspace;
        this.colors = colors;
        state = workspace.state;
        setMinSize(0, 0);
        place.setMinSize(0, 0);
        getChildren().addAll(tabRow, place);
        state.beforeShowing = this::get;
        Actions actions = workspace.ui.actions();
        for (ScreenId screen : ScreenId.values()) {
            actions.define(screen, "Go to", Widgets.title(screen))
                    .key("Shortcut+" + (List.of(ScreenId.values()).indexOf(screen) + 1))
                    .does(() -> show(screen));
            screen.pages().stream()
                    .filter(page -> screen.pages().size() > 1)
                    .forEach(page -> actions.define(page, "Go to", Widgets.title(screen) + ": " + page.title)
                            .does(() -> state.page.set(page)));
        }
        actions.completeWith(() -> Stream.of(PageId.values()).forEach(this::get));
        follow(this::showCurrent, state.page);
    }

    /** A selected job or node decides which table of jobs opens. */
    void show(ScreenId screen) {
        if (screen == ScreenId.MAP && state.selectedJob().filter(Job::isPending).isPresent()) {
            // A waiting job is not on the map, and would hide the overview.
            state.selection.set(Selection.NONE);
        }
        PageId last = lastShown.getOrDefault(screen, screen.pages().get(0));
        boolean isTable = last == PageId.QUEUE || last == PageId.RUNNING;
        state.page.set(
                !isTable || state.selection.get().equals(Selection.NONE)
                        ? last
                        : state.selectedJob().filter(Job::isPending).isPresent() ? PageId.QUEUE : PageId.RUNNING);
    }

    private Page get(PageId id) {
        Page page = built.get(id);
        if (page == null) {
            page = build(id);
            built.put(id, page);
        }
        return page;
    }

    private Page build(PageId id) {
        UiServices ui = workspace.ui;
        NodeHealth health = workspace.health;
        return switch (id) {
            case MAP -> new MapScreen(state, ui, health, colors);
            case QUEUE, RUNNING -> new JobsPage(id, state, ui, workspace.jobs);
            case SCHEDULE -> new SchedulePage(state, ui, colors, workspace.jobs);
            case LIMITS -> new LimitsPage(state, ui);
            case FINISHED -> new FinishedPage(state, ui);
            case WHAT_IF -> new WhatIfPage(state, ui, health, colors, workspace.staging.draft);
            case DOCTOR -> new DoctorScreen(state, ui, health.readings(), health.doctor());
            case USAGE -> new UsageScreen(state, ui, colors);
            case GPU_SETTINGS -> new GpuPage(state, ui, health.readings());
            case VERSIONS -> new VersionsPage(state, ui, health.readings());
            case CAMPAIGNS -> new CampaignsPage(state, ui);
            case RESERVATIONS -> new ReservationsPage(state, ui);
            case CONFIGURATION -> new ConfigScreen(state, ui, workspace.staging);
            case JOURNAL -> new JournalScreen(state, ui);
        };
    }

    private void showCurrent() {
        Page page = get(state.page.get());
        ScreenId screen = page.id.screen;
        boolean isOnTabs = getScene() != null
                && tabs.containsKey(screen)
                && tabs.get(screen).getButtons().stream().anyMatch(Node::isFocusVisible);
        if (screen.pages().size() > 1) {
            SegmentedButton row = tabs.computeIfAbsent(
                    screen, unused -> Widgets.segments(screen.pages(), tab -> tab.title, state.page));
            if (tabRow.getChildren().contains(row)) {
                tabRow.getChildren().set(2, page.tools());
            } else {
                tabRow.getChildren().setAll(row, Widgets.spacer(), page.tools());
            }
        }
        Widgets.show(tabRow, screen.pages().size() > 1);
        lastShown.put(screen, page.id);
        place.getChildren().setAll(page.view());
        // The content of a scroll pane joins the scene only once its skin exists.
        place.applyCss();
        if (!isOnTabs) {
            page.focus();
        }
    }
}
