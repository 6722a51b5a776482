package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.ClusterException;
import java.util.regex.Pattern;

/** What OpenSSH's ssh printed on standard error before it gave up, and the cause that this shows. */
final class OpenSshLog {
    /** The exit status of ssh when the failure is its own and not the command's. */
    static final int FAILED = 255;

    /** At LogLevel DEBUG1: the server is reached and its key is checked. */
    private static final String LOGIN_BEGINS = "debug1: SSH2_MSG_SERVICE_ACCEPT received";

    private static final Pattern HANG_UP = Pattern.compile("(?m)^Connection closed by .*");
    private static final Pattern BEFORE_LOGIN = Pattern.compile("_exchange_identification|closed by UNKNOWN");

    private final String log;

    OpenSshLog(String log) {
        this.log = log;
    }

    /** Whether a client of a master got no session, so that its command was never sent. */
    boolean refusesSession() {
        return log.contains("mux_client_request_session: session request failed: Session open refused by peer");
    }

    /** Whether the server ended the login whatever the key or password. */
    boolean deniesAccount() {
        boolean inLogin = log.contains("debug1: ")
                ? log.contains(LOGIN_BEGINS)
                : !BEFORE_LOGIN.matcher(log).find() && !banner().isBlank();
        return (inLogin && HANG_UP.matcher(log).find()) || LoginRefusal.isSlurms(banner());
    }

    private String banner() {
        return HANG_UP.matcher(withoutDebug(log.substring(Math.max(0, log.indexOf(LOGIN_BEGINS)))))
                .replaceAll("");
    }

    private static String withoutDebug(String text) {
        return text.lines().filter(line -> !line.matches("debug\\d: .*")).collect(joining("\n"));
    }

    ClusterException failure(String host, String user) {
        String said = withoutDebug(log);
        String quoted = " ssh said: " + new Output(FAILED, new byte[0], said).complaint();
        if (said.contains("Host key verification failed") || said.contains("REVOKED HOST KEY")) {
            String verdict = said.contains("REVOKED")
                    ? "is revoked in your known_hosts"
                    : said.contains("HAS CHANGED") ? "has changed" : "is not known";
            return new ClusterException(
                    ClusterException.Kind.HOST_KEY, "The host key of " + host + " " + verdict + "." + quoted);
        }
        if (deniesAccount()) {
            return LoginRefusal.of(host, user, banner());
        }
        if (said.contains("Permission denied") || said.contains("Too many authentication failures")) {
            return new ClusterException(
                    ClusterException.Kind.LOGIN, host + " refused the login of " + user + "." + quoted);
        }
        return new ClusterException(
                ClusterException.Kind.NETWORK,
                "Cannot reach " + host + ". Check the name, the network or VPN, and that sshd runs there." + quoted);
    }
}
