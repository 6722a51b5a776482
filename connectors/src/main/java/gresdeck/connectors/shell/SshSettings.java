package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The admin's SSH settings for one host, as OpenSSH itself resolves them with {@code ssh -G}. */
final class SshSettings {
    private static final Pattern DESTINATION =
            Pattern.compile("(?:ssh://)?(?:(.+)@)?(\\[[^\\]]+]|[^:@\\s]+|[0-9a-fA-F:]+)(?::(\\d{1,5}))?");

    private final String alias;
    private final @Nullable Path configFile;
    private final Map<String, List<String>> values;

    private final boolean userWasGiven;

    private SshSettings(
            String alias, @Nullable Path configFile, Map<String, List<String>> values, boolean userWasGiven) {
        this.userWasGiven = userWasGiven;
        this.alias = alias;
        this.configFile = configFile;
        this.values = values;
    }

    /** Takes {@code [user@]host[:port]}. */
    static SshSettings resolve(String destination, @Nullable Path configFile) {
        Matcher parts = DESTINATION.matcher(destination);
        if (destination.startsWith("-") || !parts.matches()) {
            throw new BadInputException(
                    Words.quoted(destination) + " is not a host. Write HOST, USER@HOST or USER@HOST:PORT.");
        }
        if (configFile != null && !Files.isReadable(configFile)) {
            throw new BadInputException("The SSH config file " + configFile + " does not exist or cannot be read.");
        }
        String host = parts.group(2).replaceAll("[\\[\\]]", "");
        List<String> words = new ArrayList<>(List.of("ssh", "-G", "-T"));
        addOption(words, "-F", configFile);
        addOption(words, "-l", parts.group(1));
        addOption(words, "-p", parts.group(3));
        words.addAll(List.of("--", host));
        Map<String, List<String>> values = new HashMap<>();
        for (String line : askOpenSsh(words).lines().toList()) {
            String[] pair = line.split(" ", 2);
            values.computeIfAbsent(pair[0], key -> new ArrayList<>()).add(pair.length > 1 ? pair[1] : "");
        }
        return new SshSettings(host, configFile, values, parts.group(1) != null);
    }

    private static void addOption(List<String> words, String option, @Nullable Object value) {
        if (value != null) {
            words.addAll(List.of(option, value.toString()));
        }
    }

    private static String askOpenSsh(List<String> words) {
        try {
            Output output = LocalTransport.runProgram(new ProcessBuilder(words), new byte[0], Duration.ofSeconds(20));
            if (!output.ok()) {
                throw new ClusterException(
                        ClusterException.Kind.SSH_CONFIG, "OpenSSH rejects the SSH settings: " + output.errorSummary());
            }
            return output.text();
        } catch (IOException e) {
            throw new ClusterException(
                    ClusterException.Kind.SSH_CONFIG,
                    "Gresdeck reads your SSH settings with the ssh program, which could not be run. Install"
                            + " the OpenSSH client.",
                    e);
        }
    }

    /** Reuses this host's login settings, unless the SSH config has its own route to the other host. */
    SshSettings forHostBehind(String name, String address) {
        Map<String, List<String>> merged = new HashMap<>(resolve(name, configFile).values);
        boolean routed = merged.containsKey("proxyjump") || merged.containsKey("proxycommand");
        for (String key : List.of(
                "user",
                "identityfile",
                "certificatefile",
                "gssapiauthentication",
                "identityagent",
                "identitiesonly",
                "userknownhostsfile")) {
            if (values.containsKey(key) && (!routed || (key.equals("user") && userWasGiven))) {
                merged.put(key, values.get(key));
            }
        }
        merged.put("nodeaddr", List.of(address.equals(name) ? "" : address));
        // Do not prompt for a password on every node; fall back to the head node's ssh.
        merged.put("passwordauthentication", List.of("no"));
        merged.put("kbdinteractiveauthentication", List.of("no"));
        return new SshSettings(name, configFile, merged, false);
    }

    /** The end of an ssh command line, up to the remote command. */
    List<String> destination() {
        List<String> words = new ArrayList<>(List.of("-l", user(), "-p", get("port")));
        addOption(words, "-F", configFile);
        words.addAll(List.of("--", alias));
        return words;
    }

    /** For the system's ssh: the options that a node inherits from the head. */
    List<String> inheritedOptions() {
        return Stream.of(
                        Stream.of("PasswordAuthentication=no", "KbdInteractiveAuthentication=no"),
                        Stream.of("identitiesonly", "gssapiauthentication")
                                .filter(values::containsKey)
                                .map(key -> key + "=" + get(key)),
                        Stream.of("identityfile", "certificatefile", "identityagent")
                                .flatMap(key -> values.getOrDefault(key, List.of()).stream()
                                        .map(path -> key + "=\"" + path + "\"")),
                        Stream.of("userknownhostsfile")
                                .filter(key -> !get(key).isEmpty())
                                .map(key -> key + "=\"" + get(key).replaceAll(" (?=[/~])", "\" \"") + "\""))
                .flatMap(options -> options)
                .toList();
    }

    String alias() {
        return alias;
    }

    String get(String key) {
        String value = values.getOrDefault(key, List.of("")).get(0);
        return value.equals("none") ? "" : value;
    }

    boolean isOff(String key) {
        return get(key).equals("no") || get(key).equals("false");
    }

    String hostName() {
        return get("hostname");
    }

    int port() {
        return Integer.parseInt(get("port"));
    }

    String user() {
        return get("user");
    }

    Duration connectTimeout() {
        return Duration.ofSeconds(
                Words.isDigits(get("connecttimeout")) ? Math.max(1, Long.parseLong(get("connecttimeout"))) : 15);
    }

    /** The hosts to go through, the nearest first. */
    List<SshSettings> jumps() {
        return jumps(0);
    }

    private List<SshSettings> jumps(int depth) {
        if (get("proxyjump").isEmpty()) {

            return List.of();
        }
        if (depth > 8) {
            throw new ClusterException(
                    ClusterException.Kind.SSH_CONFIG, "The ProxyJump settings for " + alias + " go round in a circle.");
        }
        List<SshSettings> hops = Stream.of(get("proxyjump").split(","))
                .map(hop -> resolve(hop, configFile))
                .toList();
        return Stream.concat(hops.get(0).jumps(depth + 1).stream(), hops.stream())
                .toList();
    }

    List<Path> identityFiles() {
        return values.getOrDefault("identityfile", List.of()).stream()
                .map(this::expand)
                .toList();
    }

    Optional<String> agentSocket(Map<String, String> environment) {
        String agent =
                values.getOrDefault("identityagent", List.of("SSH_AUTH_SOCK")).get(0);
        if (agent.equals("SSH_AUTH_SOCK") || agent.startsWith("$")) {
            return Optional.ofNullable(environment.get(agent.replaceAll("[${}]", "")))
                    .filter(path -> !path.isEmpty());
        }
        return agent.equals("none")
                ? Optional.empty()
                : Optional.of(expand(agent).toString());
    }

    /** User files first. ssh prints the list unquoted, so it is split only at spaces that precede a path. */
    List<Path> knownHostsFiles() {
        return Stream.of((get("userknownhostsfile") + " " + get("globalknownhostsfile"))
                        .strip()
                        .split(" (?=[/~]|[A-Za-z]:|__PROGRAMDATA)"))
                .filter(name -> !name.isEmpty())
                .map(this::expand)
                .toList();
    }

    private Path expand(String path) {
        String home = System.getProperty("user.home");
        Map<String, String> tokens = Map.of(
                "%%",
                "%",
                "%d",
                home,
                "%h",
                hostName(),
                "%n",
                alias,
                "%p",
                get("port"),
                "%r",
                user(),
                "%u",
                System.getProperty("user.name"));
        String expanded = Pattern.compile("%.")
                .matcher(path)
                .replaceAll(token -> Matcher.quoteReplacement(tokens.getOrDefault(token.group(), token.group())));
        return Path.of(expanded.startsWith("~/") ? home + expanded.substring(1) : expanded);
    }
}
