package gresdeck.connectors.store;

import gresdeck.model.text.ExplainedException;

/** Another copy of Gresdeck has run the next part of the same procedure. */
public final class TakenOverException extends ExplainedException {
    private static final long serialVersionUID = 1;

    TakenOverException() {
        super("Another copy of Gresdeck has taken the change over.", null);
    }
}
