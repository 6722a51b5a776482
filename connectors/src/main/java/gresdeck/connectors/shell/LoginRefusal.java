package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.ClusterException;
import gresdeck.model.text.Words;
import java.util.List;

/** Explains a login that the server ended whatever the key or password, as sshd does when PAM denies the account. */
final class LoginRefusal {
    private static final int LINES_SHOWN = 3;

    private LoginRefusal() {}

    /** Whether the words are those of pam_slurm_adopt, or of the older pam_slurm. */
    static boolean isSlurms(String banner) {
        return banner.contains("pam_slurm") || banner.contains("no active jobs on this node");
    }

    /** The banner is what the server printed in the login. PAM's reason comes last, after any standing notice. */
    static ClusterException of(String host, String user, String banner) {
        List<String> lines = banner.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .distinct()
                .toList();
        String said = lines.stream()
                .skip(Math.max(0, lines.size() - LINES_SHOWN))
                .map(line -> Words.printable(Words.shortened(line, 200)))
                .collect(joining("; "));
        return new ClusterException(
                ClusterException.Kind.LOGIN,
                host + " refused the login of " + user
                        + (said.isEmpty() ? " and hung up without a reason. " : ". It said: '" + said + "'. ")
                        + (isSlurms(banner)
                                ? "To let admins in without a job, put 'account sufficient pam_access.so' before that module in the node's /etc/pam.d/sshd, and allow only them in /etc/security/access.conf."
                                : "sshd hangs up like this when PAM denies the account. Its log there names the module, such as pam_access or pam_nologin."));
    }
}
