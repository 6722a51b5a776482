package gresdeck.app.ui.review;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import java.util.function.Function;
import javafx.scene.control.TextField;

/** Asks for one line of text. */
public final class TextForm extends FieldForm {
    private final TextField field;
    private final String hint;
    private final Function<String, ChangeRequest> requestFor;

    public TextForm(
            String caption, String id, String example, String hint, Function<String, ChangeRequest> requestFor) {
        this.hint = hint;
        this.requestFor = requestFor;
        field = Widgets.field(id, example);
        body.add(Widgets.captioned(caption, field));
        focusFirst(field);
        watch(field.textProperty());
    }

    @Override
    public ChangeRequest request() {
        if (field.getText().isBlank()) {
            throw new BadInputException(hint);
        }
        return requestFor.apply(field.getText());
    }
}
