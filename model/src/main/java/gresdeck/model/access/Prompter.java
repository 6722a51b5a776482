package gresdeck.model.access;

import java.util.Optional;

/** Asks the admin. Calls block until answered, and never come from the UI thread. */
public interface Prompter {
    /** Empty if declined, or if there is nobody to ask. */
    Optional<String> ask(String question, boolean secret);

    boolean trustHostKey(String host, String keyType, String fingerprint);
}
