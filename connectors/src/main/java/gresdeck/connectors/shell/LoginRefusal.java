package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.ClusterException;
import gresdeck.model.text.Words;
import java.io.IOException;

/** Explains a login rejected regardless of credentials, as when PAM denies the account. */
final class LoginRefusal {

    private LoginRefusal() {}

    /** Whether the banner is from pam_slurm_adopt or the older pam_slurm. */
    static boolean isFromPamSlurm(String banner) {
        return banner.contains("pam_slurm") || banner.contains("no active jobs on this node");
    }

    /** {@code banner} is the server's login output. PAM's reason comes last, after any site notice. */
    static ClusterException of(String host, String user, String banner) {
        String printed = Output.lastLines(banner).stream()
                .map(line -> Words.printable(Words.shortened(line, 200)))
                .collect(joining("; "));
        return new ClusterException(
                ClusterException.Kind.LOGIN,
                host + " refused the login of " + user
                        + (printed.isEmpty() ? " and hung up without a reason. " : ". It said: '" + printed + "'. ")
                        + (isFromPamSlurm(banner)
                                ? "To let admins in without a job, put 'account sufficient pam_access.so'"
                                        + " before that module in the node's /etc/pam.d/sshd, and allow only them in"
                                        + " /etc/security/access.conf."
                                : "sshd hangs up like this when PAM denies the account. Its log there names"
                                        + " the module, such as pam_access or pam_nologin."),
                new IOException(printed));
    }
}
