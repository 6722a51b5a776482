package gresdeck.app.ui.widgets;

import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.layout.VBox;

/** A column of text and controls that is filled again whenever its subject changes. */
public class TextPane extends VBox {
    public TextPane(double spacing, Node... children) {
        super(spacing, children);
    }

    public void clear() {
        getChildren().clear();
    }

    public void add(Node... nodes) {
        getChildren().addAll(nodes);
    }

    public void addAll(Stream<? extends Node> nodes) {
        getChildren().addAll(nodes.toList());
    }

    public void replace(Node... nodes) {
        getChildren().setAll(nodes);
    }

    public void addText(String text, String... styleClasses) {
        add(Widgets.paragraph(text, styleClasses));
    }

    public void addCallout(String text, String tone) {
        add(Widgets.callout(text, tone));
    }

    /** Replaces the content with the message. */
    public void showError(String message) {
        replace(Widgets.callout(message, "bad"));
    }
}
