package gresdeck.app.ui.review;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.accounting.Tres;
import gresdeck.model.change.limit.LimitRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Asks which limit of a QOS or an association to set, and to what. */
public final class LimitForm extends FieldForm {
    private final LimitTarget target;
    private final ObjectProperty<LimitKind> kind = new SimpleObjectProperty<>();
    private final ComboBox<String> tres = new ComboBox<>();
    private final TextField value = Widgets.field("limit-value", "a number, or -1 for none");

    private LimitForm(LimitOwner owner, Optional<Limit> chosen, List<String> tracked) {
        target = LimitTarget.of(owner);
        kind.set(chosen.map(Limit::kind).orElse(LimitKind.GRP_TRES));
        tres.getItems()
                .setAll(Stream.concat(Stream.of(Tres.GPU), tracked.stream())
                        .distinct()
                        .sorted(Comparator.comparing(name -> !name.startsWith("gres")))
                        .toList());
        tres.setValue(chosen.map(Limit::tres).filter(name -> !name.isEmpty()).orElse(Tres.GPU));
        tres.setAccessibleText("TRES");
        ComboBox<LimitKind> kinds = Widgets.choice(
                "Limit",
                Stream.of(LimitKind.values())
                        .filter(one -> one.existsOn(target.isQos()))
                        .sorted(Comparator.comparing(one -> one.setting))
                        .toArray(LimitKind[]::new),
                one -> one.setting,
                kind);
        Stream.of(kinds, tres).forEach(box -> box.setMaxWidth(Double.MAX_VALUE));
        VBox tresBox = Widgets.captioned("TRES", tres);
        Label now = Widgets.fixed("", "figure-value");
        follow(
                () -> {
                    Widgets.show(tresBox, kind.get().isPerTres());
                    now.setText(new LimitEdit(kind.get(), kind.get().isPerTres() ? tres.getValue() : "", 0)
                            .asIn(owner.limits())
                            .valueText());
                    value.setPromptText(
                            kind.get().measure == LimitKind.Measure.WALL
                                    ? "2-0 or 36h, or -1 for none"
                                    : "a number, or -1 for none");
                },
                kind,
                tres.valueProperty());
        body.add(new HBox(
                12,
                Widgets.captioned("Limit", kinds),
                tresBox,
                Widgets.captioned("Now", now),
                Widgets.captioned("New value", value)));
        focusFirst(value);
        watch(kind, tres.valueProperty(), value.textProperty());
    }

    public static void open(UiServices ui, LimitOwner owner, Optional<Limit> chosen) {
        ui.connection()
                .whyReadOnly()
                .ifPresentOrElse(
                        ui.notices()::warn,
                        () -> ReviewDialog.open(
                                ui,
                                "Limits of " + owner.label(),
                                "Set",
                                new LimitForm(
                                        owner,
                                        chosen,
                                        Words.items(ui.connection()
                                                .cluster()
                                                .map(cluster -> cluster.config().get("AccountingStorageTRES"))
                                                .orElse("")))));
    }

    @Override
    public ChangeRequest request() {
        if (value.getText().isBlank()) {
            throw new BadInputException(
                    "Type the new value to see which jobs would start, and which would wait longer.");
        }
        return LimitRequest.of(
                target,
                List.of(kind.get().setting + "=" + (kind.get().isPerTres() ? tres.getValue() + "=" : "")
                        + value.getText().strip()));
    }
}
