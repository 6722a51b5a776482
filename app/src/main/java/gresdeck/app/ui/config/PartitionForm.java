package gresdeck.app.ui.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for a partition's settings. Those of an existing one come from its line in slurm.conf. */
final class PartitionForm extends FieldForm {
    private static final List<String> USUAL = List.of("Nodes", "State", "MaxTime", "DefaultTime");

    /** Empty for a new partition. */
    private final String existing;

    private final Map<String, String> written = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final TextField name = Widgets.field("partition-name", "debug");
    private final Map<String, TextField> fields = new LinkedHashMap<>();
    private final TextField others = Widgets.field("partition-others", "Default=YES AllowAccounts=ml PriorityTier=2");

    private PartitionForm(String existing, Map<String, String> settings) {
        this.existing = existing;
        written.putAll(settings);
        name.setText(existing);
        Map<String, String> examples =
                Map.of("Nodes", "gpu[01-04]", "State", "UP", "MaxTime", "2-0", "DefaultTime", "4:00:00");
        for (String key : USUAL) {
            TextField field = Widgets.field("partition-" + Words.lower(key), examples.getOrDefault(key, ""));
            field.setText(written.getOrDefault(key, ""));
            field.setPrefColumnCount(7);
            fields.put(key, field);
            watch(field.textProperty());
        }
        name.setPrefColumnCount(9);
        others.setText(written.entrySet().stream()
                .filter(setting -> USUAL.stream().noneMatch(setting.getKey()::equalsIgnoreCase))
                .map(Object::toString)
                .collect(joining(" ")));
        HBox row = new HBox(12, Widgets.captioned("Name", name));
        fields.forEach((key, field) -> row.getChildren()
                .add(
                        key.equals("Nodes")
                                ? Widgets.growing(Widgets.captioned(key, field))
                                : Widgets.captioned(key, field)));
        body.add(row, Widgets.captioned("Other settings, as in slurm.conf", others));
        focusFirst(existing.isEmpty() ? name : requireNonNull(fields.get("Nodes")));
        watch(name.textProperty(), others.textProperty());
    }

    static void create(UiServices ui, List<String> nodes) {
        ReviewDialog.open(ui, "New partition", "Create", new PartitionForm("", Map.of("Nodes", Hostlist.fold(nodes))));
    }

    static void change(UiServices ui, String name) {
        ui.connection()
                .ifRead((session, cluster) -> ui.connection()
                        .tasks()
                        .run(
                                () -> session.changes()
                                        .look(
                                                cluster,
                                                facts -> Partitions.requireLine(
                                                        facts.files().main(), name)),
                                line -> ReviewDialog.open(
                                        ui,
                                        "Partition " + name,
                                        "Apply",
                                        new PartitionForm(
                                                name,
                                                line.settings().stream()
                                                        .skip(1)
                                                        .collect(toMap(
                                                                ConfigLine.Setting::key,
                                                                ConfigLine.Setting::value,
                                                                (first, last) -> last))))));
    }

    @Override
    public ChangeRequest request() {
        Map<String, String> typed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Words.nonEmpty(others.getText().strip().split("\\s+")).forEach(word -> {
            if (!word.contains("=")) {
                throw new BadInputException(Words.quoted(word) + " is not KEY=VALUE.");
            }
            typed.put(word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1));
        });
        Map<String, String> values = new LinkedHashMap<>();
        fields.forEach((key, field) -> typed.put(key, field.getText().strip()));
        Stream.of(USUAL, typed.keySet(), written.keySet())
                .flatMap(Collection::stream)
                .filter(key ->
                        !typed.getOrDefault(key, "").equals(existing.isEmpty() ? "" : written.getOrDefault(key, "")))
                .forEach(key -> values.put(key, typed.getOrDefault(key, "")));
        String wanted = name.getText().strip();
        if (!existing.isEmpty() && !wanted.equals(existing)) {
            values.put("PartitionName", wanted);
        }
        if (wanted.isEmpty() || (values.isEmpty() && !existing.isEmpty())) {
            throw new BadInputException(
                    wanted.isEmpty()
                            ? "Name the partition."
                            : "Change a setting. An empty field leaves it to the default.");
        }
        return ConfigRequest.of(List.of(
                existing.isEmpty()
                        ? new EditPartition(EditPartition.Verb.CREATE, wanted, values)
                        : new EditPartition(EditPartition.Verb.SET, existing, values)));
    }
}
