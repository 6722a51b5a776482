package gresdeck.connectors.shell;

/** The cause of a failure where sudo asked for a password and got none, so that its rules were never tried. */
public final class NoPasswordException extends Exception {
    private static final long serialVersionUID = 1;

    NoPasswordException() {}
}
