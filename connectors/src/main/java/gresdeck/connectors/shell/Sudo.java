package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whether sudo may be used, and its password once given. The password lives only here, in memory. */
final class Sudo {
    private static final String NO_PASSWORD =
            "wants a password, and none was given. Enter it when asked, or have a NOPASSWD rule added.";

    private final boolean allowed;
    private final Prompter prompter;
    private @Nullable String password;
    private @Nullable String refusal;
    private long refusedAtNanos;

    Sudo(boolean allowed, Prompter prompter) {
        this.allowed = allowed;
        this.prompter = prompter;
    }

    boolean isAllowed() {
        return allowed;
    }

    /** Asks once for all waiting commands, and hands out only a password that sudo has taken. */
    synchronized String password(String host, Predicate<String> isRight) {
        // The other steps of a plan must not each ask again after one "no".
        if (refusal != null && System.nanoTime() - refusedAtNanos < TimeUnit.SECONDS.toNanos(2)) {
            throw refused(host, refusal);
        }
        for (int attempt = 0; password == null; attempt++) {
            Optional<String> answer = attempt == 3
                    ? Optional.empty()
                    : prompter.ask(
                            (attempt == 0 ? "" : "That was not right. ") + "Password for sudo on " + host + ":", true);
            if (answer.isEmpty()) {
                refusedAtNanos = System.nanoTime();
                refusal = attempt == 0 ? NO_PASSWORD : "did not take the password.";
                throw refused(host, refusal);
            }
            password = isRight.test(answer.get()) ? answer.get() : null;
        }
        return password;
    }

    private static ClusterException refused(String host, String what) {
        return new ClusterException(
                ClusterException.Kind.PERMISSION,
                "sudo on " + host + " " + what,
                what.equals(NO_PASSWORD) ? new NoPasswordException() : null);
    }

    /** Called when the password stops working, so that it is not sent on until the account locks. */
    synchronized void forget() {
        password = null;
    }
}
