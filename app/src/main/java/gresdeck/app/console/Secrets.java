package gresdeck.app.console;

import gresdeck.model.access.Prompter;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Blanks out whatever was typed at a password prompt. It keeps salted digests, not the answers themselves. */
final class Secrets {
    /** Blanking a shorter secret would garble the text, and the gaps would reveal it. */
    private static final int SHORTEST = 4;

    private final byte[] salt =
            Long.toString(ThreadLocalRandom.current().nextLong()).getBytes(StandardCharsets.UTF_8);
    private final Map<String, Integer> lengths = new ConcurrentHashMap<>();

    Prompter watching(Prompter prompter) {
        return new Prompter() {
            @Override
            public Optional<String> ask(String question, boolean secret) {
                Optional<String> answer = prompter.ask(question, secret);
                answer.filter(text -> secret && text.length() >= SHORTEST)
                        .ifPresent(text -> lengths.put(digest(text), text.length()));
                return answer;
            }

            @Override
            public boolean trustHostKey(String host, String keyType, String fingerprint) {
                return prompter.trustHostKey(host, keyType, fingerprint);
            }
        };
    }

    String blankOut(String text) {
        StringBuilder clean = new StringBuilder(text);
        lengths.forEach((digest, length) -> {
            for (int at = 0; at + length <= clean.length(); at++) {
                if (digest(clean.substring(at, at + length)).equals(digest)) {
                    clean.replace(at, at + length, "***");
                }
            }
        });
        return clean.toString();
    }

    private String digest(String text) {
        try {
            MessageDigest sha = MessageDigest.getInstance("SHA-256");
            sha.update(salt);
            return HexFormat.of().formatHex(sha.digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
