package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The lines of one known_hosts file, by host. It is parsed once, since decoding every key for each of thousands of nodes takes minutes. */
final class KnownHosts {
    private record Version(FileTime changed, long size, KnownHosts content) {}

    /** A line whose host name is hashed. */
    private record Hashed(String line, SecretKeySpec salt, String hash) {}

    private static final Map<Path, Version> FILES = new ConcurrentHashMap<>();

    private final Map<String, List<String>> byName = new HashMap<>();
    private final List<Hashed> hashed = new ArrayList<>();

    /** Those with a marker or a pattern, which may apply to any host. */
    private final List<String> general = new ArrayList<>();

    KnownHosts(String text) {
        text.lines()
                .map(line -> line.strip().split("\\s+"))
                .filter(fields -> fields.length > 2 && !fields[0].startsWith("#"))
                .forEach(this::add);
    }

    /** It is read again once it has changed. */
    static synchronized KnownHosts of(Path file) throws IOException {
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        Version known = FILES.get(file);
        if (known == null || !known.changed().equals(now.lastModifiedTime()) || known.size() != now.size()) {
            known = new Version(now.lastModifiedTime(), now.size(), new KnownHosts(Files.readString(file, ISO_8859_1)));
            FILES.put(file, known);
        }
        return known.content();
    }

    private void add(String[] fields) {
        String line = String.join(" ", fields);
        String hosts = fields[0];
        if (hosts.matches("\\|1\\|[A-Za-z0-9+/]{27}=\\|\\S+")) {
            hashed.add(new Hashed(
                    line,
                    new SecretKeySpec(Base64.getDecoder().decode(hosts.substring(3, 31)), "HmacSHA1"),
                    hosts.substring(32)));
        } else if (hosts.chars().anyMatch(c -> "@|*?!".indexOf(c) >= 0)) {
            general.add(line);
        } else {
            Words.items(Words.lower(hosts))
                    .forEach(name -> byName.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(line));
        }
    }

    /** Every line that may apply to the host, with single spaces between its fields. */
    List<String> linesFor(String name) {
        List<String> lines = new ArrayList<>(byName.getOrDefault(Words.lower(name), List.of()));
        lines.addAll(general);
        try {
            Mac mac = Mac.getInstance("HmacSHA1");
            for (Hashed entry : hashed) {
                mac.init(entry.salt());
                if (Base64.getEncoder()
                        .encodeToString(mac.doFinal(name.getBytes(UTF_8)))
                        .equals(entry.hash())) {
                    lines.add(entry.line());
                }
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return lines;
    }
}
