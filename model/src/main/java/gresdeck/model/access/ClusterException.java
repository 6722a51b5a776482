package gresdeck.model.access;

import gresdeck.model.text.ExplainedException;
import org.jspecify.annotations.Nullable;

/** An expected failure in reaching or changing a cluster. The message names the cause and what to do next. */
public final class ClusterException extends ExplainedException {
    private static final long serialVersionUID = 1;

    /** Where it failed, in the order that a connection gets there. */
    public enum Kind {
        SSH_CONFIG("Read the SSH settings"),
        NETWORK("Reach the host"),
        HOST_KEY("Check the host key"),
        LOGIN("Log in"),
        SHELL("Run a command"),
        SCONTROL("Find scontrol"),
        CONTROLLER("Ask slurmctld"),
        PERMISSION("Check the right to make changes"),
        COMMAND("Make the change"),
        /** A guard stopped the command before it changed anything. */
        DECLINED("Make the change");

        private final String step;

        Kind(String step) {
            this.step = step;
        }

        public String step() {
            return step;
        }
    }

    private final Kind kind;

    public ClusterException(Kind kind, String message) {
        this(kind, message, null);
    }

    public ClusterException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether the command may have run although no reply came. */
    public boolean leavesOutcomeUnknown() {
        return kind == Kind.NETWORK || kind == Kind.SHELL;
    }

    /** Trying a refused login again and again would lock the account or get the laptop banned. */
    public boolean isWorthRetrying() {
        return kind != Kind.SSH_CONFIG && kind != Kind.HOST_KEY && kind != Kind.LOGIN && kind != Kind.PERMISSION;
    }
}
