package gresdeck.model.text;

/** Input that cannot be used as it is. The message names the cause and is fit to show. */
public class BadInputException extends ExplainedException {
    private static final long serialVersionUID = 1;

    public BadInputException(String message) {
        super(message, null);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
