package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whether sudo may be used, and its password once given. The password lives only here, in memory. */
final class Sudo {

    private final boolean allowed;
    private final Prompter prompter;
    private @Nullable String password;
    private @Nullable Refusal refusal;

    private record Refusal(boolean answered, long atNanos) {}

    Sudo(boolean allowed, Prompter prompter) {
        this.allowed = allowed;
        this.prompter = prompter;
    }

    boolean isAllowed() {
        return allowed;
    }

    /** Prompts once for all waiting commands, and returns only a password that sudo accepted. */
    synchronized String password(String host, Predicate<String> isRight) {
        // After the admin cancels the prompt, the plan's other steps must not ask again.
        if (refusal != null && System.nanoTime() - refusal.atNanos() < TimeUnit.SECONDS.toNanos(2)) {
            throw refused(host, refusal);
        }
        for (int attempt = 0; password == null; attempt++) {
            Optional<String> answer = attempt == 3
                    ? Optional.empty()
                    : prompter.ask(
                            (attempt == 0 ? "" : "That was not right. ") + "Password for sudo on " + host + ":", true);
            if (answer.isEmpty()) {
                refusal = new Refusal(attempt > 0, System.nanoTime());
                throw refused(host, refusal);
            }
            password = isRight.test(answer.get()) ? answer.get() : null;
        }
        return password;
    }

    private static ClusterException refused(String host, Refusal refusal) {
        String what = refusal.answered()
                ? "did not take the password."
                : "wants a password, and none was given. Enter it when asked, or have a NOPASSWD rule added.";
        return new ClusterException(
                ClusterException.Kind.PERMISSION,
                "sudo on " + host + " " + what,
                refusal.answered() ? null : new NoPasswordException());
    }

    /** Called when the password stops working, so that retries do not lock the account. */
    synchronized void forget() {
        password = null;
    }
}
