package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "system ssh: {0}")
@ValueSource(booleans = {false, true})
class SshLabTest extends WithGresdeck {
    @Parameter
    boolean systemSsh;

    private Lab lab;

    @BeforeEach
    void takeLab() {
        lab = Lab.shared("22.05");
    }

    /** The lab's settings with some lines put before them. The lab's key is offered only if asked for. */
    private List<String> source(String host, String lines, boolean withKey) throws IOException {
        String rest = Files.readString(lab.sshConfig()).replace("IdentityFile", withKey ? "IdentityFile" : "#");
        Path config = Files.writeString(
                home.resolve("ssh config"), lines + "\n" + (withKey ? "" : "IdentityFile /none\n") + rest);
        return List.of("--ssh", host, "-F", config.toString(), systemSsh ? "--system-ssh" : "--sign");
    }

    private void answerWith(String answer) throws IOException {
        Path program = Files.writeString(
                home.resolve("askpass"),
                "#!/bin/sh\nprintf '%s\\n' \"$1\" >>" + home.resolve("asked") + "\necho '" + answer + "'\n");
        program.toFile().setExecutable(true);
        gresdeck.environment.put("SSH_ASKPASS", program.toString());
    }

    private String keygen(String name, String passphrase) {
        lab.run(List.of(
                "ssh-keygen",
                "-q",
                "-t",
                "ed25519",
                "-N",
                passphrase,
                "-f",
                home.resolve(name).toString()));
        return home.resolve(name).toString();
    }

    @Test
    void followsProxyJump() throws IOException {
        assertThat(gresdeck.run(
                                "map",
                                "--json",
                                "--ssh",
                                "gpu02",
                                "-F",
                                lab.sshConfig(),
                                systemSsh ? "--system-ssh" : "--sign")
                        .json()
                        .get("nodes"))
                .hasSize(8);
    }

    @Test
    void asksForAKeysPassphrase() throws IOException {
        Path key = Files.copy(lab.folder.resolve("id_ed25519"), home.resolve("key"));
        lab.run(List.of("ssh-keygen", "-q", "-p", "-P", "", "-N", "open sesame", "-f", key.toString()));
        List<String> source = source("head", "IdentityFile " + key, false);
        assertThat(gresdeck.run("map", source).failedWith(1)).contains("refused the login");
        answerWith("open sesame");
        gresdeck.run("map", source).succeeded();
    }

    @ParameterizedTest
    @CsvSource({"rsa,PEM", "rsa,PKCS8", "rsa,RFC4716", "ecdsa,PEM", "ecdsa,PKCS8", "ecdsa,RFC4716"})
    void readsLockedKeysOfEveryKind(String type, String format) throws IOException {
        Path key = home.resolve("key");
        lab.run(List.of("ssh-keygen", "-q", "-t", type, "-m", format, "-N", "open sesame", "-f", key.toString()));
        lab.on(
                "head",
                "sh",
                "-c",
                "echo \"$0\" >>/etc/ssh/lab_keys",
                Files.readString(home.resolve("key.pub")).strip());
        answerWith("open sesame");
        gresdeck.run("map", source("bob@head", "IdentityFile " + key, false)).succeeded();
    }

    @Test
    void findsTheRightKeyAmongManyInTheAgent() throws IOException {
        Path socket = home.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        try {
            lab.await("the agent", () -> Files.exists(socket));
            List<String> keys = Stream.concat(
                            IntStream.range(0, 8).mapToObj(i -> keygen("other" + i, "")),
                            Stream.of(lab.folder.resolve("id_ed25519").toString()))
                    .toList();
            keys.forEach(key -> lab.run(List.of("env", "SSH_AUTH_SOCK=" + socket, "ssh-add", "-q", key)));
            gresdeck.environment.put("SSH_AUTH_SOCK", socket.toString());
            assertThat(gresdeck.run("map", source("head", "", false)).failedWith(1))
                    .containsIgnoringCase("too many");
            gresdeck.run(
                            "map",
                            source(
                                    "head",
                                    "IdentityFile "
                                            + Files.copy(
                                                    lab.folder.resolve("id_ed25519.pub"), home.resolve("only.pub")),
                                    false))
                    .succeeded();
        } finally {
            agent.destroy();
        }
    }

    @Test
    void copesWithKeyboardInteractiveABannerANoisyShellAndASudoPassword() throws IOException {
        List<String> source = source("carol@head", "", false);
        answerWith(Lab.CAROLS_PASSWORD);
        assertThat(gresdeck.run("map", "--json", source).json().get("nodes")).hasSize(8);
        gresdeck.run("drain", "gpu01", "--reason", "x", "--sudo", "--yes", source)
                .succeeded();
        assertThat(home.resolve("asked"))
                .content()
                .containsPattern("\\(carol@\\S+\\) Password:")
                .contains("Password for sudo on head");
        assertThat(lab.showNode("gpu01")).contains("DRAIN");
        try (Stream<Path> stored = Files.walk(home.resolve(".local"))) {
            assertThat(stored.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContain(Lab.CAROLS_PASSWORD));
        }
    }

    @Test
    void asksAboutAnUnknownHostKeyAndRemembersIt() throws IOException {
        Path known = home.resolve("known");
        List<String> source = source("head", "UserKnownHostsFile " + known, true);
        String fingerprint = lab.run(List.of(
                        "ssh-keygen", "-lf", lab.folder.resolve("host_key.pub").toString()))
                .split(" ")[1];
        assertThat(gresdeck.run("map", source).failedWith(1)).contains("is not known");
        answerWith("yes");
        gresdeck.run("map", source).succeeded();
        assertThat(home.resolve("asked")).content().contains(fingerprint);
        lab.run(List.of("ssh", "-F", source.get(3), "-o", "BatchMode=yes", "head", "true"));
    }

    @Test
    void refusesAChangedOrRevokedHostKeyWhateverTheAnswer() throws IOException {
        answerWith("yes");
        String entry = Files.readString(lab.folder.resolve("known_hosts"));
        Path known = Files.writeString(home.resolve("known"), entry + "@revoked " + entry);
        List<String> source = source("head", "StrictHostKeyChecking no\nUserKnownHostsFile " + known, true);
        assertThat(gresdeck.run("map", source).failedWith(1)).contains("revoked");
        Files.writeString(
                known, "[127.0.0.1]:" + lab.port + " " + Files.readString(Path.of(keygen("other", "") + ".pub")));
        assertThat(gresdeck.run("map", source).failedWith(1)).contains("has changed");
    }

    @Test
    void namesAnUnreachableOrSilentHost() throws IOException {
        assertThat(gresdeck.run("map", source("head", "Port " + Lab.freePort(), true))
                        .failedWith(1))
                .contains("Cannot reach head", "Connection refused");
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(gresdeck.run("map", source("head", "ConnectTimeout 1\nPort " + silent.getLocalPort(), true))
                            .failedWith(1))
                    .containsAnyOf("no answer within", "timed out");
        }
    }

    @Test
    void refusesAChangedOrRevokedKeyBehindTheHeadEvenIfTheHeadTrustsIt() throws IOException {
        answerWith("yes");
        String entry = Files.readString(lab.folder.resolve("known_hosts"));
        String other = keygen("other", "");
        Path ownKey = Files.copy(Path.of(keygen("node", "")), lab.folder.resolve("node_key" + systemSsh));
        String nodeKey = Files.readString(Path.of(home.resolve("node") + ".pub"));
        Path knownToHead = Files.writeString(lab.folder.resolve("etc/ssh/ssh_known_hosts"), "[gpu01]:2200 " + nodeKey);
        Path settings = Files.writeString(
                home.resolve("sshd_config"),
                Files.readString(lab.folder.resolve("sshd_config"))
                        .replaceFirst("HostKey .*", "HostKey " + ownKey)
                        .replace("PidFile none", "PidFile " + home.resolve("pid")));
        lab.on("gpu01", "/usr/sbin/sshd", "-p", "2200", "-f", settings.toString());
        try {
            Path known = Files.writeString(home.resolve("known"), entry);
            List<String> source = source(
                    "head", "StrictHostKeyChecking no\nUserKnownHostsFile " + known + "\nHost gpu01\nPort 2200", true);
            gresdeck.run("gpus", "gpu01", source).succeeded();
            assertThat(home.resolve("asked")).doesNotExist();

            Files.writeString(known, entry + "[gpu01]:2200 " + Files.readString(Path.of(other + ".pub")));
            assertThat(gresdeck.run("gpus", "gpu01", source).failedWith(1)).contains("gpu01 has changed");
            Files.writeString(known, entry + "@revoked * " + nodeKey);
            assertThat(gresdeck.run("gpus", "gpu01", source).failedWith(1)).contains("gpu01 is revoked");
        } finally {
            Files.delete(knownToHead);
            lab.on("gpu01", "pkill", "-F", home.resolve("pid").toString());
        }
    }

    @Test
    void onlyTheSystemsSshFollowsAProxyCommand() throws IOException {
        Gresdeck.Result result = gresdeck.run(
                "map",
                source(
                        "head",
                        "Host head\nProxyCommand " + lab.folder.resolve("cluster-ctl")
                                + " on head /usr/sbin/sshd -i -f " + lab.folder.resolve("sshd_config"),
                        true));
        assertThat(result.failedWith(systemSsh ? 0 : 1)).contains(systemSsh ? "gpu01" : "--system-ssh");
    }

    @Test
    void onlyTheSystemsSshUsesAnExistingMasterOrAnRsaCertificate() throws IOException {
        String shared = "Host head\nControlPath " + home.resolve("master") + "\nHost *";
        lab.run(List.of("ssh", "-F", source("head", shared, true).get(3), "-M", "-f", "-N", "head"));
        List<String> keyless = source("head", shared, false);
        try {
            assertThat(gresdeck.run("map", keyless).failedWith(systemSsh ? 0 : 1))
                    .contains(systemSsh ? "gpu01" : "--system-ssh");
        } finally {
            lab.run(List.of("ssh", "-F", keyless.get(3), "-O", "exit", "head"));
        }

        String authority = keygen("authority", "");
        lab.run(List.of(
                "ssh-keygen",
                "-q",
                "-t",
                "rsa",
                "-N",
                "",
                "-f",
                home.resolve("rsa").toString()));
        lab.run(List.of(
                "ssh-keygen",
                "-q",
                "-s",
                authority,
                "-I",
                "test",
                "-n",
                "labadmin",
                home.resolve("rsa.pub").toString()));
        Files.writeString(
                lab.folder.resolve("etc/ssh/lab_keys"),
                "cert-authority " + Files.readString(Path.of(authority + ".pub")),
                StandardOpenOption.APPEND);
        assertThat(gresdeck.run("gpus", "gpu01", source("head", "IdentityFile " + home.resolve("rsa"), false))
                        .failedWith(systemSsh ? 0 : 1))
                .contains(systemSsh ? "GPU-" : "--system-ssh");
    }
}
