package gresdeck.model.text;

/** Input that cannot be used. The message names the cause and can be shown to the user. */
public class BadInputException extends ExplainedException {
    private static final long serialVersionUID = 1;

    public BadInputException(String message) {
        super(message, null);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
