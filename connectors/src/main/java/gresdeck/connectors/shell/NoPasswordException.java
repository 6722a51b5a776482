package gresdeck.connectors.shell;

/** Marks a failure where sudo needed a password and got none, so its rules were never checked. */
public final class NoPasswordException extends Exception {
    private static final long serialVersionUID = 1;

    NoPasswordException() {}
}
