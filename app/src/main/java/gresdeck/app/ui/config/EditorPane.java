package gresdeck.app.ui.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.Device;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.gpu.Detection;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.collections.FXCollections;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.TextField;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.controlsfx.control.CheckComboBox;

/** The controls that stage edits for the selected nodes. They show the files as the staged edits leave them. */
final class EditorPane extends VBox {
    private final Workspace workspace;
    private final Staging staging;
    private final Label title = Widgets.paragraph("", "heading");
    private final FeatureChips chips;
    private final VBox devices = new VBox(5);
    private final SortedMap<Integer, CheckBox> ticks = new TreeMap<>();
    private final TextField type = Widgets.growing(Widgets.field("gpu-type", "such as a100"));
    private final TextField cores = Widgets.growing(Widgets.field("gpu-cores", "such as 0-15, or empty"));
    private final CheckComboBox<String> flags =
            Widgets.growing(new CheckComboBox<>(FXCollections.observableArrayList(ConfigEdit.FLAGS)));
    private final ObjectProperty<ConfigEdit.Sharing> sharing = new SimpleObjectProperty<>(ConfigEdit.Sharing.OFF);
    private final TextField count = Widgets.field("share-count", "");
    private final CheckBox everyGpu = Widgets.checkBox("MPS on all of a node's GPUs at once (all_sharing)", false);
    private final VBox renames = new VBox(6);
    private final VBox gpuControls;
    private final Button detect = Widgets.small("Detect from hardware", this::detect);
    private volatile Collection<String> knownTypes = List.of();
    private List<String> nodes = List.of();
    private List<NodeConfig> shown = List.of();

    EditorPane(Workspace workspace, Staging staging) {
        this.workspace = workspace;
        this.staging = staging;
        getStyleClass().add("pane-body");
        chips = new FeatureChips(
                feature -> stageFeatures(List.of(feature), List.of()),
                feature -> stageFeatures(List.of(), List.of(feature)));
        Widgets.complete(type, () -> knownTypes);
        flags.setMaxWidth(Double.MAX_VALUE);
        flags.setMinWidth(0);
        flags.setPrefWidth(100);
        flags.setAccessibleText("Flags");
        count.setPrefColumnCount(4);
        count.setAccessibleText("Shares for each GPU");
        sharing.addListener((property, before, kind) ->
                count.setText(kind == ConfigEdit.Sharing.MPS ? "100" : kind == ConfigEdit.Sharing.SHARD ? "4" : ""));
        Workspace.follow(
                () -> {
                    count.setDisable(sharing.get() == ConfigEdit.Sharing.OFF);
                    Widgets.show(everyGpu, sharing.get() == ConfigEdit.Sharing.MPS);
                },
                sharing);
        gpuControls = new VBox(
                8,
                devices,
                renames,
                setting(
                        "Type",
                        type,
                        "set-type",
                        () -> new ConfigEdit.SetType(
                                nodes, ticked(), type.getText().strip())),
                setting("Cores", cores, "set-cores", () -> new ConfigEdit.SetCores(nodes, ticked(), cores.getText())),
                setting(
                        "Flags",
                        flags,
                        "set-flags",
                        () -> new ConfigEdit.SetFlags(
                                nodes, List.copyOf(flags.getCheckModel().getCheckedItems()))),
                Widgets.label("Sharing", "strong", "section"),
                Widgets.row(
                        8,
                        Widgets.segments(List.of(ConfigEdit.Sharing.values()), Widgets::title, sharing),
                        count,
                        Widgets.fixed("a GPU", "muted", "fine"),
                        Widgets.spacer(),
                        Widgets.button(
                                "set-sharing",
                                "Set",
                                () -> stage(
                                        () -> new ConfigEdit.Share(
                                                nodes,
                                                sharing.get(),
                                                count.getText().matches("\\d{1,7}")
                                                        ? Integer.parseInt(count.getText())
                                                        : 0,
                                                everyGpu.isSelected()),
                                        () -> {}))),
                everyGpu);
        getChildren()
                .addAll(
                        title,
                        Widgets.label("Features", "strong"),
                        chips,
                        Widgets.styled(
                                Widgets.row(8, Widgets.label("GPUs", "strong"), Widgets.spacer(), detect), "section"),
                        gpuControls);
    }

    void focusRename() {
        Optional.ofNullable(renames.lookup("#rename-to")).ifPresent(field -> field.requestFocus());
    }

    void detect() {
        detect(nodes, false);
    }

    private void detect(List<String> chosen, boolean dropMissing) {
        Optional<Draft> draft = staging.state.get().map(Staging.State::draft);
        Optional<Session> session = workspace.link.session().get();
        Optional<Cluster> cluster = workspace.cluster();
        if (draft.isEmpty() || session.isEmpty() || cluster.isEmpty()) {
            return;
        }
        detect.setDisable(true);
        workspace.background.<Runnable>run(
                () -> {
                    try {
                        Detection.Result found = session.get().detect(cluster.get(), draft.get(), chosen, dropMissing);
                        return () -> stageDetected(found);
                    } catch (Detection.MissingCardsException e) {
                        return () -> askToDrop(chosen, e.getMessage());
                    }
                },
                next -> {
                    detect.setDisable(false);
                    if (workspace.link.session().get().equals(session)) {
                        next.run();
                    }
                },
                message -> {
                    detect.setDisable(false);
                    staging.refusal.set(message);
                });
    }

    private void stageDetected(Detection.Result found) {
        found.notes().forEach(note -> workspace.notices.announce(Words.printable(note)));
        staging.stage(found::edits, () -> {});
    }

    private void askToDrop(List<String> chosen, String missing) {
        Sheet sheet = new Sheet(
                "Configured GPUs are missing",
                560,
                new VBox(
                        8,
                        Widgets.paragraph(Words.printable(missing)),
                        Widgets.paragraph(
                                "Drop them from the files only if they are gone for good. The edit is staged, and you review it before anything changes.",
                                "muted")));
        sheet.setButtons(
                sheet::close,
                Widgets.button("Drop the missing GPUs", () -> {
                    sheet.close();
                    detect(chosen, true);
                }),
                Widgets.spacer(),
                sheet.cancelButton("Cancel"));
        workspace.dialogs.show(sheet);
    }

    private HBox setting(String name, Control control, String id, Supplier<ConfigEdit> edit) {
        Label label = Widgets.label(name, "muted");
        label.setMinWidth(40);
        label.setLabelFor(control);
        Button button = Widgets.button(
                id,
                "Set",
                () -> stage(edit, () -> {
                    type.clear();
                    cores.clear();
                }));
        if (control instanceof TextField field) {
            field.setOnAction(event -> button.fire());
        }
        return Widgets.row(8, label, control, button);
    }

    private void stage(Supplier<ConfigEdit> edit, Runnable staged) {
        staging.stage(() -> List.of(edit.get()), staged);
    }

    private void stageFeatures(List<String> add, List<String> remove) {
        stage(() -> new ConfigEdit.Features(nodes, add, remove), chips.field::clear);
    }

    /** None stands for all, which also fits nodes that differ in their number of GPUs. */
    private List<Integer> ticked() {
        List<Integer> indices = ticks.entrySet().stream()
                .filter(tick -> tick.getValue().isSelected())
                .map(Map.Entry::getKey)
                .toList();
        if (indices.isEmpty() && !ticks.isEmpty()) {
            throw new BadInputException("Tick the GPUs to change.");
        }
        return indices.size() == ticks.size() ? List.of() : indices;
    }

    void show(Draft draft, List<String> selected) {
        Map<String, NodeConfig> all = draft.after().nodes();
        List<NodeConfig> configs =
                selected.stream().map(name -> requireNonNull(all.get(name))).toList();
        boolean sameAsShown = selected.equals(nodes) && meaning(configs).equals(meaning(shown));
        nodes = selected;
        shown = configs;
        title.setText(Words.shortened(Words.printable(Hostlist.fold(nodes)), 80));
        Stream<String> running = workspace.cluster().stream()
                .flatMap(cluster -> cluster.nodes().stream())
                .flatMap(node -> node.features().stream());
        chips.show(
                configs.stream().map(NodeConfig::features).toList(),
                Stream.concat(running, all.values().stream().distinct().flatMap(config -> config.features().stream())));
        knownTypes = types(all.values().stream());
        if (!sameAsShown) {
            showGpus(configs.stream()
                    .distinct()
                    .filter(config -> config.gres().stream().anyMatch(GresItem::isGpu))
                    .toList());
        }
    }

    private static List<List<String>> meaning(List<NodeConfig> configs) {
        return configs.stream().distinct().map(NodeConfig::gresMeaning).toList();
    }

    private static List<String> types(Stream<NodeConfig> configs) {
        return configs.distinct()
                .flatMap(config -> config.gres().stream())
                .filter(GresItem::isGpu)
                .map(gpu -> requireNonNullElse(gpu.type(), ConfigEdit.UNTYPED))
                .distinct()
                .toList();
    }

    private void showGpus(List<NodeConfig> configs) {
        ticks.clear();
        gpuControls.getChildren().stream().skip(1).forEach(control -> control.setDisable(configs.isEmpty()));
        List<List<String>> layouts = configs.stream()
                .map(config -> config.devices().stream()
                        .map(device -> device.file() + " " + device.line().type() + " "
                                + device.line().cores())
                        .toList())
                .distinct()
                .toList();
        if (layouts.size() == 1 && !layouts.get(0).isEmpty()) {
            devices.getChildren().setAll(table(configs.get(0).devices()));
        } else {
            devices.getChildren()
                    .setAll(Widgets.paragraph(
                            configs.isEmpty()
                                    ? "slurm.conf gives these nodes no GPUs."
                                    : layouts.size() > 1
                                            ? "These nodes differ in their GPUs, so an edit goes to all of them. Select like nodes to edit by device."
                                            : "gres.conf lists no devices here"
                                                    + (configs.get(0)
                                                                    .autoDetect()
                                                                    .isEmpty()
                                                            ? "."
                                                            : ": they are left to AutoDetect."),
                            "muted"));
        }
        List<String> types = types(configs.stream());
        renames.getChildren().setAll(types.isEmpty() ? List.of() : List.of(rename(types)));
        configs.stream().findFirst().ifPresent(first -> {
            flags.getCheckModel().clearChecks();
            first.records("gpu").stream()
                    .flatMap(line -> line.flags().stream())
                    .distinct()
                    .filter(ConfigEdit.FLAGS::contains)
                    .forEach(flags.getCheckModel()::check);
            Optional<GresItem> shares =
                    first.gres().stream().filter(GresItem::isShared).findFirst();
            sharing.set(
                    shares.map(item -> item.name().equals("mps") ? ConfigEdit.Sharing.MPS : ConfigEdit.Sharing.SHARD)
                            .orElse(ConfigEdit.Sharing.OFF));
            shares.ifPresent(item -> count.setText(Long.toString(item.count()
                    / Math.max(
                            1,
                            first.gres().stream()
                                    .filter(GresItem::isGpu)
                                    .mapToLong(GresItem::count)
                                    .sum()))));
            everyGpu.setSelected(
                    first.records("mps").stream().anyMatch(line -> line.flags().contains("all_sharing")));
        });
    }

    private List<String> nodesWith(String gpuType) {
        return IntStream.range(0, nodes.size())
                .filter(i -> types(Stream.of(shown.get(i))).contains(gpuType))
                .mapToObj(nodes::get)
                .toList();
    }

    private HBox rename(List<String> types) {
        ComboBox<String> from = new ComboBox<>(FXCollections.observableArrayList(types));
        from.setId("rename-from");
        from.setAccessibleText("Type to rename");
        from.getSelectionModel().selectFirst();
        from.setPrefWidth(130);
        TextField to = Widgets.growing(Widgets.field("rename-to", "new name"));
        to.setPrefColumnCount(5);
        to.setAccessibleText("New name");
        Button button = Widgets.button(
                "rename",
                "Rename",
                () -> stage(
                        () -> new ConfigEdit.Rename(
                                nodesWith(from.getValue()),
                                from.getValue(),
                                to.getText().strip()),
                        this::focusRename));
        to.setOnAction(event -> button.fire());
        return Widgets.row(8, from, Widgets.fixed("to", "muted"), to, button);
    }

    private GridPane table(List<Device> list) {
        GridPane table = new GridPane(12, 4);
        CheckBox all = Widgets.checkBox("IDX", true);
        all.getStyleClass().add("caption");
        all.setOnAction(event -> ticks.values().forEach(tick -> tick.setSelected(all.isSelected())));
        table.addRow(
                0,
                all,
                Widgets.label("File", "caption"),
                Widgets.label("Type", "caption"),
                Widgets.fixed("Cores", "caption"));
        for (Device device : list) {
            CheckBox tick = Widgets.checkBox(Integer.toString(ticks.size()), true);
            tick.setId("device-" + ticks.size());
            tick.setMinWidth(54);
            ticks.put(ticks.size(), tick);
            Label file = Widgets.label(Words.printable(device.file()), "mono");
            file.setTextOverrun(OverrunStyle.LEADING_ELLIPSIS);
            table.addRow(
                    ticks.size(),
                    tick,
                    file,
                    Widgets.fixed(Words.shortened(Words.printable(device.line().type()), 16)),
                    Widgets.fixed(Words.shortened(Words.printable(device.line().cores()), 12), "muted"));
        }
        return table;
    }
}
