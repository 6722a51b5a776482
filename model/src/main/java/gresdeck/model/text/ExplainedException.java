package gresdeck.model.text;

import org.jspecify.annotations.Nullable;

/** A failure that was foreseen. Its message names the cause and is fit to show; any other exception is a bug. */
public abstract class ExplainedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    protected ExplainedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
