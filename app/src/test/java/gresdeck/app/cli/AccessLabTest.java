package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothClients;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.Command;
import gresdeck.model.access.Profile;
import gresdeck.model.access.Prompter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sites whose sshd, PAM, sudo or login shell stand between the admin and Slurm. */
class AccessLabTest extends WithGresdeck {
    private static final String NO_TUNNELS = "AllowTcpForwarding no\n";
    private static final String ADOPT = "Access denied by pam_slurm_adopt: you have no active jobs on this node";
    private static final String RESET = """
            rm -rf /home/*/.bash_profile /home/dave/.bashrc /home/*/.ssh/gresdeck-*
            install -d -o labadmin -m 700 /home/labadmin/.ssh
            install -o labadmin -m 600 "$0/id_ed25519" "$0/known_hosts" /home/labadmin/.ssh
            scontrol update NodeName=n1 State=RESUME || :
            """;

    private static Lab lab;
    private static String sshdConfig;

    @BeforeAll
    static void startLab(@TempDir Path folder) throws IOException {
        // The newer lab's sshd shuts out an address after a few refused logins, which would reach into the next test.
        lab = Lab.start(
                "22.05",
                Lab.write(
                        folder,
                        Lab.settings() + "FederationParameters=fed_display\n"
                                + "NodeName=n[1-4] Gres=gpu:1\nPartitionName=all Nodes=ALL Default=YES\n",
                        "Name=gpu File=/dev/nvidia0\n",
                        "n1 0=A\nn2 0=A\nn3 0=A\nn4 0=A\n"),
                Map.of());
        sshdConfig = Files.readString(lab.folder.resolve("sshd_config"));
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @BeforeEach
    void reset() throws IOException {
        headSshd("");
        lab.over(false).on("head", "sh", "-c", RESET, lab.folder.toString());
    }

    /** The head's sshd reads its settings for each connection. */
    private static void headSshd(String lines) throws IOException {
        Files.writeString(lab.folder.resolve("sshd_config"), lines + sshdConfig);
    }

    private static Path write(String inLab, String text) throws IOException {
        Path file = lab.folder.resolve(inLab);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text).toFile().setExecutable(true, false);
        return file;
    }

    /** A folder with an scontrol and an squeue that run the given line first. */
    private static String programs(String name, String line) throws IOException {
        for (String program : List.of("scontrol", "squeue")) {
            write("home/" + name + "/" + program, "#!/bin/sh\n" + line + "\nexec /usr/bin/" + program + " \"$@\"\n");
        }
        return "/home/" + name;
    }

    @OnBothClients
    void nodesAreReadThroughAHeadThatAllowsOneOrTwoSessions(boolean systemSsh) throws IOException {
        for (int most = 1; most <= 2; most++) {
            headSshd(NO_TUNNELS + "MaxSessions " + most + "\n");
            assertThat(gresdeck.run("gpus", lab.over(systemSsh).admin())
                            .succeeded()
                            .out()
                            .lines())
                    .filteredOn(line -> line.contains("GPU-"))
                    .hasSize(4);
        }
        headSshd("MaxSessions 0\n");
        assertThat(gresdeck.run("map", lab.admin()).failedWith(1)).contains("MaxSessions");
    }

    @OnBothClients
    void aRefusalByPamIsQuotedWithItsRemedy(boolean systemSsh) throws IOException {
        Path words = write("etc/refusal", ADOPT + "\n");
        Path stack = write(
                "pam",
                "auth required pam_unix.so\naccount optional pam_echo.so file=/etc/refusal\naccount"
                        + " required pam_deny.so\n");
        List<String> nodes = List.of("n2", "n3");
        nodes.forEach(node -> lab.on(node, "mount", "--bind", stack.toString(), "/etc/pam.d/sshd"));
        try {
            for (String settings : List.of(NO_TUNNELS, "")) {
                headSshd(settings);
                assertThat(gresdeck.run("gpus", lab.over(systemSsh).admin()).failedWith(1))
                        .contains("n[2-3]: refused the login", ADOPT, "pam_access")
                        .doesNotContain("Cannot reach", "--system-ssh");
            }
            Files.writeString(words, "Your account has expired\n");
            List<String> direct =
                    List.of("--ssh", "n2", "-F", lab.sshConfig().toString(), systemSsh ? "--system-ssh" : "--sign");
            assertThat(gresdeck.run("profile", "test", direct).failedWith(1))
                    .containsPattern("Log in +failed .*Your account has expired.*PAM denies");
        } finally {
            nodes.forEach(node -> lab.on(node, "umount", "/etc/pam.d/sshd"));
        }
    }

    @OnBothClients
    void whereTunnelsAreForbiddenTheRelaysOwnFailureIsNamed(boolean systemSsh) throws IOException {
        headSshd(NO_TUNNELS);
        assertThat(gresdeck.run("gpus", "n1", lab.over(systemSsh).as("alice")).failedWith(1))
                .contains("Host key verification failed", "That ssh runs on head");
    }

    @Test
    void aNodeThatAnswersAfterItWasGivenUpDoesNotEndTheConnectionToTheHead() throws IOException {
        Path config = Files.writeString(
                home.resolve("config"), "Host n4\nConnectTimeout 5\nHost *\n" + Files.readString(lab.sshConfig()));
        Profile profile =
                new Profile("lab", Profile.Kind.SSH, "head", config.toString(), List.of(), "", 0, Profile.Rights.PLAIN);
        Prompter nobody = new Terminal(
                InputStream.nullInputStream(),
                OutputStream.nullOutputStream(),
                OutputStream.nullOutputStream(),
                gresdeck.environment);
        try (Hosts hosts = Hosts.overSsh(profile, nobody, Map.of())) {
            String head = sshdOf(hosts.head());
            String stalled = sshdOf(hosts.on("n4"));
            lab.on("n4", "kill", "-STOP", stalled);
            assertThat(sshdOf(hosts.on("n4"))).isNotEqualTo(stalled);
            lab.on("n4", "kill", "-CONT", stalled);
            lab.await(
                    "the stalled sshd to end",
                    () -> lab.tryAs("root", "kill -0 " + stalled).status() != 0);
            assertThat(sshdOf(hosts.head())).isEqualTo(head);
        }
    }

    /** The process that serves the connection. */
    private static String sshdOf(Shell shell) {
        return shell.require(Command.script("ps -o ppid= -p $PPID")).text().strip();
    }

    @Test
    void aNarrowSudoersRuleIsEnoughWhereSlurmConfNamesTheUsualCluster() throws IOException {
        write("home/dave/.bashrc", "export SLURM_CONF=/etc/slurm/slurm.conf\n");
        gresdeck.run("drain", "n1", "--reason", "x", "--yes", "--sudo", lab.as("dave"))
                .succeeded();
        assertThat(lab.showNode("n1")).contains("DRAIN");
    }

    @Test
    void slurmConfComesFromTheLoginShellAndPassesSudoWhereItIsNeeded() throws IOException {
        String bin = programs("module", "[ -n \"$SLURM_CONF\" ] || exit 1");
        String profile = "export SLURM_CONF=/etc/slurm/slurm.conf\nsleep 300 &\n";
        write("home/labadmin/.bash_profile", profile);
        write("home/dave/.bash_profile", profile + "PATH=" + bin + ":$PATH\n");
        write("etc/sudoers.d/module", "dave ALL=(root) NOPASSWD: " + bin + "/scontrol update NodeName=*\n");

        assertThat(gresdeck.run("profile", "test", "--sudo", lab.as("dave")).failedWith(1))
                .contains("not allowed to set the following environment variables", "env_keep += SLURM_CONF");
        assertThat(gresdeck.run("drain", "n1", "--reason", "x", "--yes", "--slurm-bin", bin, lab.admin())
                        .succeeded()
                        .out())
                .contains("sudo --preserve-env=SLURM_CONF " + bin + "/scontrol update");

        write("etc/sudoers.d/keep", "Defaults!" + bin + "/scontrol env_keep += SLURM_CONF\n");
        gresdeck.run("undrain", "n1", "--yes", "--sudo", lab.as("dave")).succeeded();
    }

    @Test
    void theTestOfRightsSaysWhatADrainWouldMeet() throws IOException {
        assertThat(rights(lab.as("alice")).succeeded().out())
                .containsPattern("make changes +can only read .*Invalid user id");
        assertThat(rights("--sudo", lab.as("alice")).succeeded().out())
                .containsPattern("make changes +not checked .*wants a password");
        assertThat(rights("--read-only", lab.admin()).succeeded().out()).containsPattern("make changes +not checked");

        gresdeck.environment.put(
                "SSH_ASKPASS",
                write("askpass", "#!/bin/sh\necho " + Lab.CAROLS_PASSWORD + "\n")
                        .toString());
        assertThat(rights("--sudo", lab.as("carol")).succeeded().out()).containsPattern("make changes +passed");
        lab.on("head", "sh", "-c", "echo bob:" + Lab.CAROLS_PASSWORD + " | chpasswd");
        assertThat(rights("--sudo", lab.as("bob")).failedWith(1)).containsPattern("make changes +failed .*sudoers");
        assertThat(lab.on("head", "sinfo", "-h", "-R")).isBlank();
    }

    private Gresdeck.Result rights(Object... source) {
        return gresdeck.run(
                Stream.concat(Stream.of("profile", "test"), Stream.of(source)).toArray());
    }

    @Test
    void theOtherClustersOfAFederationAreLeftOut() throws IOException {
        Path calls = write("home/calls", "");
        calls.toFile().setWritable(true, false);
        String bin = programs("logging", "echo \"${0##*/} $*\" >>/home/calls");
        gresdeck.run("map", "--slurm-bin", bin, lab.admin()).succeeded();
        assertThat(Files.readAllLines(calls))
                .filteredOn(call -> call.matches("squeue .*|.* show (job|node|partition)"))
                .hasSize(4)
                .allMatch(call -> call.contains(" --local "));
    }

    @Test
    void aReasonThatIsNotUtf8KeepsItsBytesThroughADrainAndItsUndo() {
        String reason = "sinfo -h -n n1 -o %E | od -An -tx1";
        lab.on("head", "sh", "-c", "scontrol update NodeName=n1 State=DRAIN Reason=\"$(printf 'caf\\351')\"");
        assertThat(gresdeck.run("drain", "n1", "--reason", "a", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("drained (caf\\xe9; a)");
        assertThat(lab.on("head", "sh", "-c", reason).strip()).isEqualTo("63 61 66 e9 3b 20 61 0a");
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(lab.on("head", "sh", "-c", reason).strip()).isEqualTo("63 61 66 e9 0a");
    }
}
