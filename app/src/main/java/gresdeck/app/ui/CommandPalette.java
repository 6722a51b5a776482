package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Actions.Action;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Finds an action, a node, a job, a user, an account or a partition by typing part of its name. */
final class CommandPalette {
    private static final int MOST_OF_A_KIND = 6;

    private enum Found {
        NODE,
        JOB,
        USER,
        ACCOUNT,
        PARTITION
    }

    private final ViewState state;
    private final Actions actions;
    private final Dialogs dialogs;
    private final List<Action> commands;
    private final TextField query =
            Widgets.field("palette-query", "Type a command, a node, a job, a user, an account or a partition");
    private final ListView<Action> list = Widgets.styled(new ListView<>(), "palette-list", Styles.DENSE);
    private final Sheet sheet = new Sheet("Commands", 600, new VBox(query, list));

    CommandPalette(ViewState state, Actions actions, Dialogs dialogs, List<Action> extra) {
        this.state = state;
        this.actions = actions;
        this.dialogs = dialogs;
        commands = Stream.concat(actions.all().stream(), extra.stream())
                .filter(action -> action.id() != ActionId.PALETTE)
                .toList();
        list.setCellFactory(Widgets.cells(CommandPalette::row));
        list.setPlaceholder(Widgets.label("Nothing matches.", "muted"));
        list.setFocusTraversable(false);
        query.setAccessibleText("Command");
        list.setOnMouseClicked(event -> runSelected());
        query.addEventFilter(KeyEvent.KEY_PRESSED, this::key);
        follow(this::search, query.textProperty());
        sheet.focusFirst(query);
    }

    void show() {
        dialogs.show(sheet);
    }

    private static HBox row(Action action) {
        Label section = Widgets.label(action.section(), "muted", "fine");
        section.setMinWidth(88);
        Label keys = Widgets.fixed(action.shortcutText(), "muted", "fine");
        HBox row = Widgets.row(10, section, Widgets.label(action.title()), Widgets.spacer(), keys);
        row.setOpacity(action.isEnabled() ? 1 : 0.45);
        return row;
    }

    private void search() {
        String typed = Words.lower(query.getText().strip());
        List<String> words = List.of(typed.split("\\s+"));
        Stream<Action> matching = commands.stream()
                .filter(action ->
                        words.stream().allMatch(Words.lower(action.section() + " " + action.title())::contains))
                .sorted(Comparator.comparing((Action action) -> !action.isEnabled())
                        .thenComparing(action -> !Words.lower(action.title()).startsWith(typed)));
        String name = typed.replaceFirst("^(go to|node|job|user|account|partition) ", "");
        List<Action> things = name.isEmpty()
                ? List.of()
                : state.cluster().stream()
                        .flatMap(cluster -> things(cluster, name))
                        .toList();
        Predicate<Action> isExact =
                thing -> Words.lower(thing.title()).matches("(go to |job )?" + Pattern.quote(name) + "(:.*)?");
        list.getItems()
                .setAll(Stream.of(
                                things.stream().filter(isExact),
                                matching,
                                things.stream().filter(isExact.negate()))
                        .flatMap(actions -> actions)
                        .toList());
        list.getSelectionModel().selectFirst();
        list.scrollTo(0);
    }

    private Stream<Action> things(Cluster cluster, String name) {
        Function<Stream<String>, Stream<String>> matching =
                names -> names.filter(one -> Words.lower(one).contains(name))
                        .distinct()
                        .sorted(Comparator.comparingInt(String::length))
                        .limit(MOST_OF_A_KIND);
        Stream<Action> jobs = cluster.jobs().stream()
                .filter(job -> (job.isPending() || job.isOnNodes())
                        && (job.label().startsWith(name)
                                || Words.lower(job.name()).contains(name)))
                .sorted(Comparator.comparingInt(job -> job.label().length()))
                .limit(MOST_OF_A_KIND)
                .map(job -> found(
                        Found.JOB,
                        "Job " + job.label() + ": " + Words.shortened(job.name(), 40) + ", " + job.user() + ", "
                                + Words.lower(job.state()),
                        () -> state.showJob(job)));
        return Stream.of(
                        matching.apply(cluster.nodes().stream().map(Node::name))
                                .map(node -> found(Found.NODE, "Go to " + node, () -> {
                                    state.clearFilter();
                                    state.select(List.of(node));
                                    actions.run(ActionId.SHOW_ON_MAP);
                                })),
                        jobs,
                        matching.apply(cluster.jobs().stream().map(Job::user)).map(user -> filterBy(Found.USER, user)),
                        matching.apply(cluster.jobs().stream()
                                        .map(job -> job.owner().account()))
                                .map(account -> filterBy(Found.ACCOUNT, account)),
                        matching.apply(cluster.context().partitions().stream().map(Partition::name))
                                .map(partition -> filterBy(Found.PARTITION, partition)),
                        Stream.of(found(
                                Found.JOB,
                                "Search finished jobs for "
                                        + Words.quoted(query.getText().strip()),
                                () -> {
                                    state.page.set(PageId.FINISHED);
                                    state.finishedSearch.set(
                                            query.getText().strip().replaceFirst("^(job|user) ", ""));
                                })))
                .flatMap(found -> found);
    }

    private Action filterBy(Found kind, String name) {
        return found(kind, name + ": filter by this " + Words.lower(kind.name()), () -> {
            state.filterText.set(Words.lower(kind.name()) + ":" + name);
            state.page.set(state.page.get().hasFilter() ? state.page.get() : PageId.MAP);
        });
    }

    private static Action found(Found kind, String title, Runnable handler) {
        return new Action(kind, Widgets.title(kind), Words.printable(title), null, () -> true, handler);
    }

    private void key(KeyEvent event) {
        switch (event.getCode()) {
            case DOWN -> list.getSelectionModel().selectNext();
            case UP -> list.getSelectionModel().selectPrevious();
            case ENTER -> runSelected();
            default -> {
                return;
            }
        }
        list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 5));
        event.consume();
    }

    private void runSelected() {
        Action action = list.getSelectionModel().getSelectedItem();
        if (action != null && action.isEnabled()) {
            sheet.close();
            action.handler().run();
        }
    }
}
