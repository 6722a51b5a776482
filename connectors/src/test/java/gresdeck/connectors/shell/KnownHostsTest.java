package gresdeck.connectors.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnownHostsTest {
    /** From ssh-keygen -H. */
    private static final String HASHED_GPU01 = "|1|XRdHgvAxlseTlh0I2B9YHZsCXno=|eBs7dZc4Zd5X1FXfdjYxMiwubD4=";

    @Test
    void onlyTheLinesThatMayApplyToAHostAreKept() {
        KnownHosts hosts = new KnownHosts(
                "# note\r\nHead,[gpu01]:2222\tssh-ed25519  A\r\ngpu02 ssh-ed25519 B\n@revoked * ssh-rsa C\n"
                        + HASHED_GPU01 + " ssh-ed25519 D\n");
        assertThat(hosts.linesFor("head")).containsExactly("Head,[gpu01]:2222 ssh-ed25519 A", "@revoked * ssh-rsa C");
        assertThat(hosts.linesFor("gpu01")).containsExactly("@revoked * ssh-rsa C", HASHED_GPU01 + " ssh-ed25519 D");
    }

    @Test
    void aFileIsParsedAgainOnlyOnceItHasChanged(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("known_hosts"), "a ssh-ed25519 A\n");
        assertThat(KnownHosts.of(file)).isSameAs(KnownHosts.of(file));
        Files.writeString(file, "b ssh-ed25519 B\n", StandardOpenOption.APPEND);
        assertThat(KnownHosts.of(file).linesFor("b")).hasSize(1);
    }
}
