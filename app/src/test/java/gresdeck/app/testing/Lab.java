package gresdeck.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gresdeck.model.access.Profile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;

/** A real Slurm cluster behind real OpenSSH, started by dev/lab/lab. */
public final class Lab implements AutoCloseable {
    public static final String CAROLS_PASSWORD = "carol-in-the-lab";

    private static final Map<String, Lab> SHARED = new HashMap<>();

    private static final Path USUAL = Checkout.ROOT.resolve("dev/lab/cluster");

    private final Path script;

    public final Path folder =
            Path.of("/tmp/gresdeck-test-" + UUID.randomUUID().toString().substring(0, 8));
    public final int port = freePort();
    private final Map<String, String> environment = new HashMap<>();
    private final Thread cleanUp;

    /** Each Slurm is reached by another SSH client, unless LAB_SSH is system or built-in. */
    private boolean systemSsh;

    private Lab(String version, Map<String, String> settings) {
        this("lab", version, settings);
    }

    private Lab(String scriptName, String version, Map<String, String> settings) {
        script = Checkout.ROOT.resolve("dev/lab").resolve(scriptName);
        cleanUp = new Thread(() -> attempt(List.of(script.toString(), "down")));
        systemSsh = System.getenv()
                .getOrDefault("LAB_SSH", version.equals("24.11") ? "system" : "built-in")
                .equals("system");
        environment.putAll(settings);
        environment.putAll(
                Map.of("LAB_SLURM", version, "LAB_DIR", folder.toString(), "LAB_PORT", Integer.toString(port)));
    }

    /** A lab of the test's own. The settings are the script's environment variables. */
    public static Lab start(String version, Path cluster, Map<String, String> settings) {
        Lab lab = new Lab(version, settings).prepared();
        lab.run(List.of(lab.script.toString(), "up", cluster.toString()));
        return lab;
    }

    /** The production layout with slurmdbd, filled with jobs that run and that wait for many reasons. */
    public static Lab startProduction() {
        Lab lab = start(
                "24.11",
                Checkout.ROOT.resolve("dev/lab/layouts/production"),
                Map.of("LAB_ACCOUNTING", "1", "LAB_WAIT", "240"));
        lab.run(List.of(lab.script.resolveSibling("stage-queue").toString()));
        return lab;
    }

    /** Slurm's own NVML plugin finds the cards. LAB_SLURM=newest takes Debian unstable's Slurm, which must be installed by hand. */
    public static Lab startAutoDetect() {
        return start(
                System.getenv().getOrDefault("LAB_SLURM", "").equals("newest") ? "newest" : "24.11",
                Checkout.ROOT.resolve("dev/lab/layouts/autodetect"),
                Map.of("LAB_NVML", "1"));
    }

    /** Four nodes g[1-4] under two switches, and the spare hosts n1 and n2. The way is shared, copy or configless. */
    public static Lab startGrowing(String version, String way) {
        return start(version, Checkout.ROOT.resolve("dev/lab/layouts/growing"), Map.of("LAB_CONFIG", way));
    }

    /** Two virtual machines with stock Debian 13: head and gpu01. */
    public static Lab startStock() {
        Lab lab = new Lab("stock", "24.11", Map.of()).over(false).prepared();
        lab.run(List.of(lab.script.toString(), "up"));
        return lab;
    }

    /** The usual cluster with more lines in slurm.conf. */
    public static Lab startWith(String version, Path scratch, String lines, Map<String, String> settings) {

        return start(
                version,
                write(
                        scratch.resolve("cluster"),
                        usual("slurm.conf") + lines,
                        usual("gres.conf"),
                        usual("hardware.txt")),
                settings);
    }

    public static Lab start(String version) {
        return start(version, "shared");
    }

    /** The way is shared, copy or configless. */
    public static Lab start(String version, String way) {
        return start(version, USUAL, Map.of("LAB_CONFIG", way));
    }

    /** The usual cluster with only gpu[01-03] and cpu01. */
    public static Lab startSmall(String version, String way, Path scratch) {
        UnaryOperator<String> small = file -> usual(file)
                .replaceAll("(?m)^(NodeName=)?(mixed|mps|shard|mig)01 .*\\n|,(mixed|mps|shard|mig)01|,mps,shard$", "");
        return start(
                version,
                write(
                        scratch.resolve("cluster"),
                        small.apply("slurm.conf"),
                        small.apply("gres.conf"),
                        small.apply("hardware.txt")),
                Map.of("LAB_CONFIG", way));
    }

    /** Does not wait for the nodes, some of which are not meant to come up. */
    public static Lab startBroken(String version, Path cluster) {
        Lab lab = new Lab(version, Map.of("LAB_WAIT", "1")).prepared();
        lab.attempt(List.of(lab.script.toString(), "up", cluster.toString()));
        lab.await(
                "slurmctld",
                () -> lab.attempt(List.of(lab.script.toString(), "on", "head", "sinfo"))
                                .status()
                        == 0);
        return lab;
    }

    /** The usual cluster's slurm.conf up to its nodes. */
    public static String settings() {
        return usual("slurm.conf").split("NodeName=")[0];
    }

    private static String usual(String file) {
        return contentOf(USUAL.resolve(file).toFile(), UTF_8);
    }

    public static Path write(Path folder, String slurmConf, String gresConf, String hardware) {
        try {
            Files.writeString(Files.createDirectories(folder).resolve("slurm.conf"), slurmConf);
            Files.writeString(folder.resolve("gres.conf"), gresConf);
            Files.writeString(folder.resolve("hardware.txt"), hardware);
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean slurmdGaveUp(String node) {
        return attempt(List.of(
                                "grep",
                                "-rq",
                                "fatal:",
                                folder.resolve("hosts/" + node + "/slurmd.log").toString()))
                        .status()
                == 0;
    }

    /** Does to the stand-in cards what a reboot would, and ends their faults. */
    public void resetGpus() {
        on(
                "head",
                "sh",
                "-c",
                "cd " + folder + "/hosts; rm -rf */gpus/mode.* */gpus/power.* */gpus/pm.* */gpus/mig.* */gpus/driver"
                        + " */gpus/mps* */gpus/procs */gpus/fault */gpus/kmsg */gpus/dmesg_restrict"
                        + " */gpus/persistence /run/gresdeck");
    }

    /** Writes a line of text to a file in the state of a node's stand-in hardware. */
    public void setHardware(String node, String file, String text) {
        on(node, "sh", "-c", "echo \"$2\" >\"/run/lab-gpus/$1\"", "-", file, text);
    }

    public void xid(String node, String bus, int xid) {
        sh(
                node,
                "echo \"[$(cut -d' ' -f1 /proc/uptime)] NVRM: Xid (PCI:0000:" + bus + ":00): " + xid
                        + ", pid=7, name=python, text\" >>/dev/kmsg");
    }

    /** The first letter of each card's compute mode, in the order of the device files. */
    public String modes(String node) {
        return on(
                node,
                "sh",
                "-c",
                "cd /run/lab-gpus; for minor in $(cut -d= -f1 cards | sort); do head -c1 mode.$minor"
                        + " 2>/dev/null || printf D; done");
    }

    /** The state of each stand-in MPS daemon, as JSON. */
    public List<String> daemons(String node) {
        return on(node, "find", "/run/lab-gpus", "-name", "mps*.json", "-exec", "awk", "1", "{}", "+")
                .lines()
                .sorted()
                .toList();
    }

    public String configText() {
        return configText("head");
    }

    public String configText(String host) {
        return on(host, "cat", "/etc/slurm/slurm.conf", "/etc/slurm/gres.conf");
    }

    /** Copies the controller's config files into a new folder on this machine. */
    public Path copyConfig(Path into) {
        try {
            Files.createDirectories(into);
            for (String name : sh("head", "cd /etc/slurm; ls *.conf").lines().toList()) {
                Files.writeString(into.resolve(name), on("head", "cat", "/etc/slurm/" + name));
            }
            return into;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Does what a site's own tool would: it writes the folder's files on these hosts, each with a comment of its own. */
    public void deploy(Path from, String... hosts) {
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String text = "# Managed elsewhere\n" + Files.readString(file);
                Stream.of(hosts)
                        .forEach(host -> on(
                                host,
                                "sh",
                                "-c",
                                "printf %s \"$2\" >\"/etc/slurm/$1\"",
                                "-",
                                file.getFileName().toString(),
                                text));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A job that was killed and requeued may be running again, but has a restart on its record. */
    public boolean runsUndisturbed(String job) {
        return on("head", "scontrol", "-o", "show", "job", job).matches("(?s).*JobState=RUNNING.*Restarts=0.*");
    }

    public void cancel(String job) {
        on("head", "scancel", job);
        await("job " + job + " to end", () -> jobState(job).equals("CANCELLED"));
    }

    /** A lab that tests take turns on: without jobs and with every node in service. They must leave its config alone. */
    public static synchronized Lab shared(String version) {
        Lab lab = SHARED.computeIfAbsent(version, Lab::start);
        lab.on(
                "head",
                "sh",
                "-c",
                "squeue -h -o %A | xargs -r scancel; sinfo -hN -t down,drain,fail -o %N | sort -u | xargs"
                        + " -rI{} scontrol update NodeName={} State=RESUME");
        lab.await(
                "an idle cluster",
                () -> lab.on("head", "sinfo", "-h", "-o", "%t").lines().allMatch("idle"::equals));
        return lab;
    }

    /** For a test whose program starts the lab itself. */
    public static void requireInstalled(String version) {
        Runtime.getRuntime().removeShutdownHook(new Lab(version, Map.of()).prepared().cleanUp);
    }

    /** Skips the test if the lab cannot run here. Otherwise makes sure that the lab ends with this JVM. */
    private Lab prepared() {
        assumeFalse(Boolean.getBoolean("lab.skip"), "--quick leaves out the lab");
        String obstacle = !System.getProperty("user.name").equals("root")
                ? "the lab needs root"
                : attempt(List.of(script.toString(), "installed")).status() != 0
                        ? "the lab is not installed; dev/test installs it"
                        : "";
        if (!obstacle.isEmpty() && "true".equals(System.getenv("CI"))) {
            Assertions.fail("CI may not skip lab tests, but " + obstacle);
        }
        assumeTrue(obstacle.isEmpty(), obstacle);
        Runtime.getRuntime().addShutdownHook(cleanUp);
        return this;
    }

    public Path sshConfig() {
        return folder.resolve("ssh_config");
    }

    /** The SOURCE arguments for the admin, with sudo. */
    public List<String> admin() {
        return source("head", "--sudo");
    }

    /** For a lab of the test's own. */
    public Lab over(boolean useSystemSsh) {
        systemSsh = useSystemSsh;
        return this;
    }

    private List<String> source(String host, String... more) {
        return Stream.of(
                        Stream.of("--ssh", host, "-F", sshConfig().toString()),
                        Stream.of(more),
                        Stream.of("--system-ssh").filter(flag -> systemSsh))
                .flatMap(words -> words)
                .toList();
    }

    public List<String> as(String user) {
        return source(user + "@head");
    }

    public Profile profile() {
        return new Profile(
                        "lab",
                        Profile.Kind.SSH,
                        "head",
                        sshConfig().toString(),
                        List.of(),
                        "",
                        0,
                        new Profile.Rights(true, false, false))
                .withSystemSsh(systemSsh);
    }

    /** Runs a command as root on a host, without SSH. */
    public String on(String host, String... command) {
        return run(Stream.concat(Stream.of(script.toString(), "on", host), Stream.of(command))
                .toList());
    }

    /** Runs a shell script as root on a host. */
    public String sh(String host, String commands) {
        return on(host, "sh", "-ec", commands);
    }

    public String showNode(String name) {
        return on("head", "scontrol", "-d", "show", "node", name);
    }

    /** Submits a job that sleeps, and waits until it runs. Returns its id. */
    public String runJob(String user, String... options) {
        String id = submit(user, "exec sleep 9999", options);
        await("job " + id + " to run", () -> jobState(id).equals("RUNNING"));
        return id;
    }

    public String submit(String user, String script, String... options) {
        return on(
                        "head",
                        Stream.of(
                                        Stream.of(
                                                "runuser", "-u", user, "--", "sbatch", "--parsable", "-o", "/dev/null"),
                                        Stream.of(options),
                                        Stream.of("--wrap", script))
                                .flatMap(words -> words)
                                .toArray(String[]::new))
                .strip();
    }

    /** Runs a shell command on the head node, and returns how it ended. */
    public Gresdeck.Result tryAs(String user, String command) {
        return attempt(
                List.of(script.toString(), "on", "head", "runuser", "-u", user, "--", "sh", "-c", "cd; " + command));
    }

    public String jobState(String id) {
        return on("head", "squeue", "-h", "-t", "all", "-j", id, "-o", "%T")
                .lines()
                .findFirst()
                .orElse("");
    }

    public void await(String what, BooleanSupplier condition) {
        for (int attempt = 0; !condition.getAsBoolean(); attempt++) {
            assertThat(attempt).as("waiting for " + what).isLessThan(460);
            LockSupport.parkNanos(Math.min(attempt + 1, 10) * 20_000_000L);
        }
    }

    /** After an undrain or a resume, Slurm shows a node as not responding until it has registered again. */
    public void awaitResponding(String node) {
        await(node + " to respond", () -> !showNode(node).contains("NOT_RESPONDING"));
    }

    /** Runs a command on this machine and returns what it printed. */
    public String run(List<String> command) {
        Gresdeck.Result result = attempt(command);
        assertThat(result.status()).as(command + " printed " + result.out()).isZero();
        return result.out();
    }

    private Gresdeck.Result attempt(List<String> command) {
        return Programs.run(command, environment);
    }

    /** Below the range from which Linux gives ports to clients, so that none takes it before the lab listens. */
    public static int freePort() {
        return new Random()
                .ints(100, 10_000, 32_000)
                .filter(Lab::isFree)
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        run(List.of(script.toString(), "down"));
    }
}
