package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.hierynomus.sshj.userauth.certificate.Certificate;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import net.schmizz.sshj.transport.verification.OpenSSHKnownHosts;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Checks one host's key against the admin's known_hosts files. */
final class HostKeyCheck implements HostKeyVerifier {
    private record Entry(Path file, OpenSSHKnownHosts.KnownHostEntry line) {}

    private final SshSettings settings;
    private final String name;
    private final List<Entry> entries = new ArrayList<>();
    private final Set<String> revoked = new HashSet<>();
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ClusterException refusal;
    private volatile @Nullable PublicKey unknown;

    private final KnownHosts keysKnownToHead;
    private List<String> fromHead = List.of();

    HostKeyCheck(SshSettings settings, KnownHosts keysKnownToHead) {
        this.keysKnownToHead = keysKnownToHead;
        this.settings = settings;
        String host = Words.lower(settings.hostName());
        String alias = settings.get("hostkeyalias");
        name = !alias.isEmpty() ? alias : settings.port() == 22 ? host : "[" + host + "]:" + settings.port();
    }

    /** Rereads the files, which the admin may have fixed since the last attempt. */
    void reload() {
        entries.clear();
        revoked.clear();
        refusal = null;
        unknown = null;
        for (Path file : settings.knownHostsFiles()) {
            try {
                if (Files.isRegularFile(file)) {
                    load(file, KnownHosts.of(file).linesFor(name));
                }
            } catch (IOException e) {
                throw new ClusterException(
                        ClusterException.Kind.HOST_KEY, "Cannot read " + file + ": " + e.getMessage(), e);
            }
        }
        // The admin's own known_hosts entries take precedence.
        fromHead = keysKnownToHead.linesFor(name).stream()
                .filter(line -> line.startsWith("@revoked") || entries.isEmpty())
                .toList();
        try {
            load(Path.of("known_hosts on the head node"), fromHead);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The head node's entries that apply. Filtered, as the system's ssh accepts a match in any file. */
    String linesTakenFromHead() {
        reload();
        return String.join("\n", fromHead) + "\n";
    }

    private void load(Path file, List<String> lines) throws IOException {
        StringBuilder trusted = new StringBuilder();
        for (String line : lines) {
            String[] fields = line.strip().split("\\s+");
            // sshj lets a plain entry override a revocation, so keep revocations separate.
            if (fields[0].equals("@revoked") && fields.length > 3) {
                revoked.add(fields[3]);
            } else {
                trusted.append(String.join(" ", fields)).append('\n');
            }
        }
        for (OpenSSHKnownHosts.KnownHostEntry line :
                new OpenSSHKnownHosts(new StringReader(trusted.toString())).entries()) {
            if (line.appliesTo(name)) {
                entries.add(new Entry(file, line));
            }
        }
    }

    @Override
    public boolean verify(String hostname, int port, PublicKey offered) {
        PublicKey key = offered instanceof Certificate<?> certificate ? certificate.getKey() : offered;
        if (revoked.contains(blob(key))
                || (offered instanceof Certificate<?> certificate
                        && revoked.contains(Base64.getEncoder().encodeToString(certificate.getSignatureKey())))) {
            refusal = refused("is revoked in your known_hosts", key, "Do not connect until the site has replaced it.");
            return false;
        }
        if (accepted.contains(blob(key))
                || entries.stream().anyMatch(entry -> trusts(entry, offered) || trusts(entry, key))) {
            return true;
        }
        Optional<Entry> other =
                entries.stream().filter(entry -> !isAuthority(entry)).findFirst();
        if (other.isPresent()) {
            refusal = refused(
                    "has changed",
                    key,
                    "Someone may be intercepting the connection. If the site confirms the new key, run: "
                            + Command.of("ssh-keygen", "-f", other.get().file().toString(), "-R", name)
                                    .line());
        } else {
            unknown = key;
        }
        return false;
    }

    private static boolean isAuthority(Entry entry) {
        return entry.line().getLine().startsWith("@cert-authority");
    }

    private boolean trusts(Entry entry, PublicKey key) {
        try {
            return isAuthority(entry) == (key instanceof Certificate<?>)
                    && entry.line().appliesTo(KeyType.fromKey(key), name)
                    && entry.line().verify(key);
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public List<String> findExistingAlgorithms(String hostname, int port) {
        if (entries.stream().anyMatch(HostKeyCheck::isAuthority)) {
            return Stream.of(KeyType.values())
                    .filter(type -> type.getParent() != null)
                    .map(KeyType::toString)
                    .toList();
        }
        return entries.stream()
                .map(entry -> entry.line().getType().toString())
                .flatMap(type ->
                        type.equals("ssh-rsa") ? Stream.of("rsa-sha2-512", "rsa-sha2-256", type) : Stream.of(type))
                .toList();
    }

    /**
     * After a failed handshake: throws if the key was rejected, and returns true if the admin now accepts it. Prompting
     * during the handshake could time it out.
     */
    boolean acceptUnknownKey(Prompter prompter) {
        ClusterException failure = refusal;
        PublicKey key = unknown;
        if (failure != null) {
            throw failure;
        }
        if (key == null) {
            return false;
        }
        String strict = settings.get("stricthostkeychecking");
        boolean trusted = switch (strict) {
            case "true", "yes" -> false;
            case "accept-new" -> true;
            default -> prompter.trustHostKey(name, KeyType.fromKey(key).toString(), fingerprint(key));
        };
        if (!trusted) {
            throw refused("is not known", key, "Compare it with the site's, then accept it here or with ssh.");
        }
        accepted.add(blob(key));
        remember(key);
        return true;
    }

    private void remember(PublicKey key) {
        if (settings.get("userknownhostsfile").isEmpty()) {
            return;
        }
        Path file = settings.knownHostsFiles().get(0).toAbsolutePath();
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            boolean openLine = Files.isRegularFile(file)
                    && Files.size(file) > 0
                    && !Files.readString(file, ISO_8859_1).endsWith("\n");
            Files.writeString(
                    file,
                    (openLine ? "\n" : "") + name + " " + KeyType.fromKey(key) + " " + blob(key) + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            LoggerFactory.getLogger(HostKeyCheck.class)
                    .warn("The key of {} is trusted for now, but {} cannot be written", name, file, e);
        }
    }

    private ClusterException refused(String verdict, PublicKey key, String advice) {
        return new ClusterException(
                ClusterException.Kind.HOST_KEY,
                "The host key of " + settings.alias() + " " + verdict + " (" + fingerprint(key) + "). " + advice);
    }

    private static byte[] encoded(PublicKey key) {
        return new Buffer.PlainBuffer().putPublicKey(key).getCompactData();
    }

    private static String blob(PublicKey key) {
        return Base64.getEncoder().encodeToString(encoded(key));
    }

    private static String fingerprint(PublicKey key) {
        try {
            return "SHA256:"
                    + Base64.getEncoder()
                            .withoutPadding()
                            .encodeToString(MessageDigest.getInstance("SHA-256").digest(encoded(key)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
