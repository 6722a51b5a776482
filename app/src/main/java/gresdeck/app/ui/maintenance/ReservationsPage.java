package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.Objects.requireNonNullElse;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Tracks;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.scene.control.Button;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The reservations that are in force or still to come. */
public final class ReservationsPage extends Page {
    private final ObservableList<Reservation> rows = FXCollections.observableArrayList();
    private final TableView<Reservation> table = Tables.of("reservations", "Reservations", rows);
    private final Map<String, Long> gpus = new HashMap<>();
    private Period shown = new Period(Instant.EPOCH, Instant.EPOCH);

    public ReservationsPage(ViewState state, UiServices ui) {
        super(PageId.RESERVATIONS, state, ui);
        table.getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.NAME, 110, Reservation::name),
                        Tables.text(ColumnId.FOR, 160, Reservation::audience),
                        Tables.text(ColumnId.NODES, 160, one -> Hostlist.fold(one.nodes())),
                        Tables.count(ColumnId.GPUS, 60, one -> gpus.getOrDefault(one.name(), 0L)),
                        time(ColumnId.FROM, Reservation::start),
                        time(ColumnId.UNTIL, Reservation::end),
                        Tables.drawn(
                                ColumnId.SPAN,
                                260,
                                Comparator.comparing(one -> requireNonNullElse(one.start(), Instant.MIN)),
                                this::bar)));
        table.setPlaceholder(
                Widgets.placeholder(
                        "No reservations",
                        "A reservation keeps other jobs off its nodes from a set time: for maintenance, or for some users or accounts."));
        Runnable onMap = () -> selected().ifPresent(one -> {
            state.select(one.nodes());
            ui.actions().run(ActionId.SHOW_ON_MAP);
        });
        Tables.onOpen(table, one -> onMap.run());
        Button create = Widgets.small(
                Actions.buttonId(ActionId.RESERVE),
                "New reservation…",
                () -> ui.actions().run(ActionId.RESERVE));
        Button show = Widgets.button("Show on map", onMap);
        Button change = Widgets.button(
                "Change…",
                () -> selected()
                        .ifPresent(one -> ReviewDialog.open(
                                ui,
                                "Change the reservation " + one.name(),
                                "Change",
                                new ReservationForm(one.nodes(), Optional.of(one), state.now.get()))));
        Button delete = Widgets.button(
                "Delete…",
                () -> selected()
                        .ifPresent(one -> ReviewDialog.open(
                                ui,
                                "Delete the reservation " + one.name(),
                                "Delete",
                                () -> ReservationRequest.deleting(one.name()))));
        setTools(create);
        setContent(table::requestFocus, new VBox(Widgets.tall(table), Widgets.paneFoot(change, delete, show)));
        follow(this::fill, state.page, state.clusterProperty(), state.filter);
        follow(
                () -> {
                    Stream.of(change, delete)
                            .forEach(button -> button.setDisable(
                                    selected().isEmpty() || !ui.connection().canChange()));
                    show.setDisable(selected().isEmpty());
                    create.setDisable(!ui.connection().canChange());
                },
                table.getSelectionModel().selectedItemProperty(),
                state.clusterProperty());
    }

    private Optional<Reservation> selected() {
        return Optional.ofNullable(table.getSelectionModel().getSelectedItem());
    }

    private TableColumn<Reservation, ?> time(ColumnId id, Function<Reservation, @Nullable Instant> time) {
        return Tables.figure(
                id,
                130,
                one -> requireNonNullElse(time.apply(one), Instant.EPOCH).getEpochSecond(),
                one -> Optional.ofNullable(time.apply(one))
                        .map(known -> Times.clock(known, state.now.get()))
                        .orElse("not known"));
    }

    private Pane bar(Reservation reservation) {
        Pane track = Widgets.styled(new Pane(), "track-lane");
        new Period(
                        requireNonNullElse(reservation.start(), shown.from()),
                        requireNonNullElse(reservation.end(), shown.until()))
                .within(shown)
                .ifPresent(part -> track.getChildren()
                        .add(Tracks.place(Widgets.styled(new Region(), "span"), track, part, shown)));
        track.setPrefWidth(4000);
        track.setMinWidth(0);
        Tooltip.install(
                track,
                new Tooltip("From now until " + Times.clock(shown.until(), shown.from()) + ". "
                        + reservation.sentence(shown.from())));
        return track;
    }

    private void fill() {
        if (!isShowing()) {
            return;
        }
        Cluster cluster = state.cluster().orElseGet(Cluster::unknown);
        Set<String> matching = Set.copyOf(Node.names(state.filteredNodes()));
        List<Reservation> all = cluster.context().currentReservations().stream()
                .filter(one -> state.filter.get() == Filter.NONE
                        || one.nodes().stream().anyMatch(matching::contains))
                .toList();
        gpus.clear();
        all.forEach(one -> gpus.put(
                one.name(),
                one.nodes().stream()
                        .flatMap(name -> cluster.node(name).stream())
                        .mapToLong(node -> node.gpus().size())
                        .sum()));
        shown = new Period(
                cluster.readAt(),
                all.stream()
                        .flatMap(one -> Stream.ofNullable(one.end()))
                        .filter(cluster.readAt().plus(Duration.ofDays(60))::isAfter)
                        .reduce(cluster.readAt().plus(Duration.ofDays(1)), BinaryOperator.maxBy(Instant::compareTo)));
        Tables.refill(table, rows, all, Reservation::name);
        if (selected().isEmpty()) {
            table.getSelectionModel().selectFirst();
        }
    }
}
