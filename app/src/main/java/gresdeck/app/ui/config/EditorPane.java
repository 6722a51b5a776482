package gresdeck.app.ui.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.OverrunStyle;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.controlsfx.control.CheckComboBox;

/** The controls that stage edits for the selected nodes. They show the files with the staged edits applied. */
final class EditorPane extends VBox {
    private final UiServices ui;
    private final Staging staging;
    private final Label title = Widgets.paragraph("", "heading");
    private final FeatureChips chips;
    private final TextPane devices = new TextPane(5);
    private final SortedMap<Integer, CheckBox> ticks = new TreeMap<>();

    private final TextField cores = Widgets.growing(Widgets.field("gpu-cores", "such as 0-15, or empty"));
    private final CheckComboBox<String> flags =
            Widgets.growing(new CheckComboBox<>(FXCollections.observableArrayList(GresLine.GPU_FLAGS)));
    private final Label sharing = Widgets.growing(Widgets.label("", "muted"));
    private final VBox renames = new VBox(6);
    private final VBox gpuControls;
    private final Button detect = Widgets.small("Detect from hardware", this::detect);

    private List<String> nodes = List.of();
    private List<NodeConfig> shown = List.of();

    EditorPane(UiServices ui, Staging staging) {
        this.ui = ui;
        this.staging = staging;
        getStyleClass().add("pane-body");
        chips = new FeatureChips(
                feature -> stageFeatures(List.of(feature), List.of()),
                feature -> stageFeatures(List.of(), List.of(feature)));

        flags.setMaxWidth(Double.MAX_VALUE);
        flags.setMinWidth(0);
        flags.setPrefWidth(100);
        flags.setAccessibleText("Flags");
        sharing.setMaxWidth(Double.MAX_VALUE);
        detect.disableProperty().bind(staging.detecting);
        gpuControls = new VBox(
                8,
                devices,
                renames,
                setting("Cores", cores, "set-cores", () -> new ConfigEdit.SetCores(nodes, ticked(), cores.getText())),
                setting("Flags", flags, "set-flags", this::flagsEdit),
                Widgets.label("Sharing", "strong", "section"),
                Widgets.row(
                        8,
                        sharing,
                        Widgets.small("share-gpus", "Share…", () -> ui.actions().run(ActionId.SHARE))));
        Label features = Widgets.label("Features", "strong");
        getChildren().addAll(title, features, chips, Widgets.sectionHead("GPUs", detect), gpuControls);
    }

    private ConfigEdit flagsEdit() {
        return new ConfigEdit.SetFlags(nodes, List.copyOf(flags.getCheckModel().getCheckedItems()));
    }

    void focusRename() {
        Optional.ofNullable(renames.lookup("#rename-to")).ifPresent(field -> field.requestFocus());
    }

    void detect() {
        detect(nodes, false);
    }

    private void detect(List<String> chosen, boolean dropMissing) {
        Consumer<String> note = text -> ui.notices().announce(Words.printable(text));
        staging.detect(chosen, dropMissing, note, missing -> askToDrop(chosen, missing));
    }

    private void askToDrop(List<String> chosen, String missing) {
        TextPane body = new TextPane(8, Widgets.paragraph(Words.printable(missing)));
        body.addText(
                "Drop them from the files only if they are gone for good. The edit is staged, and you"
                        + " review it before anything changes.",
                "muted");
        Sheet sheet = new Sheet("Configured GPUs are missing", 560, body);
        sheet.setButtons("Cancel");
        sheet.addLeft(sheet.closingButton("Drop the missing GPUs", () -> detect(chosen, true)));
        ui.dialogs().show(sheet);
    }

    private HBox setting(String name, Control control, String id, Supplier<ConfigEdit> edit) {
        Label label = Widgets.label(name, "muted");
        label.setMinWidth(40);
        label.setLabelFor(control);

        Button button = Widgets.button(id, "Set", () -> stage(edit, cores::clear));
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

    /** An empty list means all GPUs, which also works for nodes with different numbers of them. */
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
        boolean sameAsShown = selected.equals(nodes) && gresOf(configs).equals(gresOf(shown));
        nodes = selected;
        shown = configs;
        title.setText(Widgets.clip(Hostlist.fold(nodes), 80));
        Stream<String> running = ui.connection().cluster().stream()
                .flatMap(cluster -> cluster.nodes().stream())
                .flatMap(node -> node.features().stream());
        chips.show(
                configs.stream().map(NodeConfig::features).toList(),
                Stream.concat(running, all.values().stream().distinct().flatMap(config -> config.features().stream())));

        if (!sameAsShown) {
            showGpus(configs.stream()
                    .distinct()
                    .filter(config -> config.gres().stream().anyMatch(GresItem::isGpu))
                    .toList());
        }
    }

    private record Gres(List<String> meaning, IdxTable table) {}

    private static List<Gres> gresOf(List<NodeConfig> configs) {
        return configs.stream()
                .distinct()
                .map(config -> new Gres(config.gresMeaning(), config.table()))
                .toList();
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
        devices.replace(deviceList(configs));
        List<String> types = types(configs.stream());
        renames.getChildren().setAll(types.isEmpty() ? List.of() : List.of(rename(types)));
        configs.stream().findFirst().ifPresent(this::showFlagsAndSharing);
    }

    /** A table if all nodes have the same devices, and otherwise the reason why there is none. */
    private Region deviceList(List<NodeConfig> configs) {
        if (configs.isEmpty()) {
            return Widgets.paragraph("slurm.conf gives these nodes no GPUs.", "muted");
        }
        if (configs.stream().map(EditorPane::layout).distinct().count() > 1) {
            return Widgets.paragraph(
                    "These nodes differ in their GPUs, so an edit goes to all of them. Select like nodes to"
                            + " edit by device.",
                    "muted");
        }
        NodeConfig first = configs.get(0);
        if (layout(first).isEmpty()) {
            return Widgets.paragraph(
                    first.autoDetect().isEmpty()
                            ? "gres.conf lists no devices here."
                            : "AutoDetect finds these GPUs. They are listed here once the node's cards have been read.",
                    "muted");
        }
        return first.autoDetect().isEmpty()
                ? table(layout(first))
                : new VBox(
                        4,
                        table(layout(first)),
                        Widgets.paragraph(
                                "As AutoDetect finds them. An edit of single GPUs turns AutoDetect off on the node.",
                                "muted",
                                "fine"));
    }

    /** By IDX. Under AutoDetect only slurmd knows that order. */
    private static List<IdxTable.Entry> layout(NodeConfig config) {
        if (!config.autoDetect().isEmpty()) {
            return config.knowsOrder() ? config.table().entries() : List.of();
        }
        return config.devices().stream()
                .map(device -> new IdxTable.Entry(
                        device.line().type(),
                        List.of(device.file()),
                        device.line().cores(),
                        ""))
                .toList();
    }

    private void showFlagsAndSharing(NodeConfig config) {
        flags.getCheckModel().clearChecks();
        config.records("gpu").stream()
                .flatMap(line -> line.flags().stream())
                .distinct()
                .filter(GresLine.GPU_FLAGS::contains)
                .forEach(flags.getCheckModel()::check);
        long gpus = config.gres().stream()
                .filter(GresItem::isGpu)
                .mapToLong(GresItem::count)
                .sum();
        Optional<GresItem> shares =
                config.gres().stream().filter(GresItem::isShared).findFirst();
        sharing.setText(shares.map(item -> Words.count(
                                item.count() / Math.max(1, gpus), item.name().equals("mps") ? "MPS share" : "shard")
                        + " for each GPU")
                .orElse("No MPS or shards"));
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
        TextField to = Widgets.growing(Widgets.field("rename-to", "new type name"));
        to.setPrefColumnCount(5);
        to.setAccessibleText("New name");
        to.setTooltip(new Tooltip(
                "Renames it on the selected nodes only. Filter by type and select all to rename it everywhere."));
        Supplier<ConfigEdit> edit = () -> new ConfigEdit.Rename(
                nodesWith(from.getValue()), from.getValue(), to.getText().strip());
        Button button = Widgets.button("rename", "Rename", () -> stage(edit, this::focusRename));
        to.setOnAction(event -> button.fire());
        return Widgets.row(8, from, Widgets.fixed("to", "muted"), to, button);
    }

    /** Enter stages the type for that GPU. */
    private TextField typeField(IdxTable.Entry device, int index) {
        TextField field = Widgets.styled(Widgets.field("gpu-type-" + index, ConfigEdit.UNTYPED), Styles.SMALL);
        field.setText(device.type());
        field.setAccessibleText("Type of IDX " + index);
        field.setTooltip(new Tooltip("Type a name, and press Enter to stage it."));
        field.setPrefColumnCount(7);
        field.setMinWidth(Region.USE_PREF_SIZE);
        field.setOnAction(event -> stage(
                () -> new ConfigEdit.SetType(
                        nodes, List.of(index), field.getText().strip()),
                () -> {}));
        field.focusedProperty().subscribe(focused -> {
            if (!focused) {
                field.setText(device.type());
            }
        });
        return field;
    }

    private GridPane table(List<IdxTable.Entry> list) {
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
        for (IdxTable.Entry device : list) {
            CheckBox tick = Widgets.checkBox(Integer.toString(ticks.size()), true);
            tick.setId("device-" + ticks.size());
            tick.setMinWidth(54);
            ticks.put(ticks.size(), tick);
            Label file = Widgets.label(Words.printable(String.join(",", device.files())), "mono");
            file.setTextOverrun(OverrunStyle.LEADING_ELLIPSIS);
            TextField typeName = typeField(device, ticks.size() - 1);
            Label coreList = Widgets.fixed(Widgets.clip(device.cores(), 12), "muted");
            table.addRow(ticks.size(), tick, file, typeName, coreList);
        }
        return table;
    }
}
