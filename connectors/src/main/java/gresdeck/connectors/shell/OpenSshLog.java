package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.ClusterException;
import java.io.IOException;
import java.util.regex.Pattern;

/** The standard error of a failed ssh, and the cause derived from it. */
record OpenSshLog(String log) {
    /** The exit status of ssh when the failure is its own and not the command's. */
    static final int FAILED = 255;

    /** At LogLevel DEBUG1: the server is reached and its key is checked. */
    private static final String LOGIN_BEGINS = "debug1: SSH2_MSG_SERVICE_ACCEPT received";

    private static final Pattern HANG_UP = Pattern.compile("(?m)^Connection closed by .*");
    private static final Pattern BEFORE_LOGIN = Pattern.compile("_exchange_identification|closed by UNKNOWN");

    /** Whether a ControlMaster client was refused a session, so its command was never sent. */
    boolean refusesSession() {
        return log.contains("mux_client_request_session: session request failed: Session open refused by peer");
    }

    /** Whether the server rejected the login regardless of credentials. */
    boolean deniesAccount() {
        boolean inLogin = log.contains("debug1: ")
                ? log.contains(LOGIN_BEGINS)
                : !BEFORE_LOGIN.matcher(log).find() && !banner().isBlank();
        return (inLogin && HANG_UP.matcher(log).find()) || LoginRefusal.isFromPamSlurm(banner());
    }

    private String banner() {
        return HANG_UP.matcher(withoutDebug(log.substring(Math.max(0, log.indexOf(LOGIN_BEGINS)))))
                .replaceAll("");
    }

    private static String withoutDebug(String text) {
        return text.lines().filter(line -> !line.matches("debug\\d: .*")).collect(joining("\n"));
    }

    ClusterException failure(String host, String user) {
        String printed = withoutDebug(log);
        String complaint = new Output(FAILED, new byte[0], printed).errorSummary();
        String quoted = " ssh said: " + complaint;
        if (printed.contains("Host key verification failed") || printed.contains("REVOKED HOST KEY")) {
            String verdict = printed.contains("REVOKED")
                    ? "is revoked in your known_hosts"
                    : printed.contains("HAS CHANGED") ? "has changed" : "is not known";
            return new ClusterException(
                    ClusterException.Kind.HOST_KEY, "The host key of " + host + " " + verdict + "." + quoted);
        }
        if (deniesAccount()) {
            return LoginRefusal.of(host, user, banner());
        }
        if (printed.contains("Permission denied") || printed.contains("Too many authentication failures")) {
            return new ClusterException(
                    ClusterException.Kind.LOGIN, host + " refused the login of " + user + "." + quoted);
        }
        return new ClusterException(
                ClusterException.Kind.NETWORK,
                "Cannot reach " + host + ". Check the name, the network or VPN, and that sshd runs there." + quoted,
                new IOException(complaint));
    }
}
