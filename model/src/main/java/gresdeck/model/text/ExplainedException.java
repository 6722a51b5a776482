package gresdeck.model.text;

import org.jspecify.annotations.Nullable;

/** An expected failure, whose message names the cause and can be shown. Any other exception is a bug. */
public abstract class ExplainedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    protected ExplainedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** The message for an OutOfMemoryError. */
    public static String outOfMemory() {
        return "The input needs more than the "
                + Words.memory(Runtime.getRuntime().maxMemory() >> 20)
                + " of memory that Gresdeck may use. If it really is that large, allow more with a setting"
                + " such as GRESDECK_JAVA_OPTIONS=-Xmx8g.";
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
