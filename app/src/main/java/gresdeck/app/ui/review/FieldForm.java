package gresdeck.app.ui.review;

import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.widgets.TextPane;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Control;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** A form of input fields, whose plan is made again whenever one of them changes. */
public abstract class FieldForm implements ReviewDialog.Form {
    protected final TextPane body = new TextPane(10);
    private @Nullable Control firstField;
    private Runnable onEdit = () -> {};

    protected final void focusFirst(Control field) {
        firstField = field;
    }

    protected final void watch(ObservableValue<?>... values) {
        Listeners.onChange(this::edited, values);
    }

    protected final void edited() {
        onEdit.run();
    }

    @Override
    public final Optional<Region> view() {
        return body.getChildren().isEmpty() ? Optional.empty() : Optional.of(body);
    }

    @Override
    public final void onEdit(Runnable action) {
        onEdit = action;
    }

    @Override
    public final Optional<Control> firstField() {
        return Optional.ofNullable(firstField);
    }
}
