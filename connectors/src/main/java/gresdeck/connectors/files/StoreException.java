package gresdeck.connectors.files;

import gresdeck.model.text.ExplainedException;
import java.io.IOException;

/** A local file could not be read or written. The message names it and says why. */
public final class StoreException extends ExplainedException {
    private static final long serialVersionUID = 1;

    public StoreException(String message) {
        super(message, null);
    }

    public StoreException(String what, IOException cause) {
        super(what + ": " + SafeFiles.cause(cause) + ".", cause);
    }
}
