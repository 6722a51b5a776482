package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.Prompter;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Map;
import java.util.Optional;

/** One command's streams and prompts. Standard output holds only the result. */
public final class Terminal implements Prompter {
    private static final File TTY = new File("/dev/tty");

    final PrintWriter out;
    final PrintWriter err;
    final Map<String, String> environment;
    /** Shared by all prompts, because a reader buffers input past the line it returns. */
    private final BufferedReader in;

    private final OutputStream raw;

    public Terminal(InputStream in, OutputStream out, OutputStream err, Map<String, String> environment) {
        this.in = new BufferedReader(new InputStreamReader(in, UTF_8));
        raw = out;
        this.out = new PrintWriter(out, true, UTF_8);
        this.err = new PrintWriter(err, true, UTF_8);
        this.environment = environment;
    }

    /** Writes raw bytes, whatever their encoding. */
    void write(byte[] bytes) {
        try {
            out.flush();
            raw.write(bytes);
            raw.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Asks on standard input. No answer means no. */
    boolean confirm(String question) {
        err.print(question + " [y/N] ");
        err.flush();
        try {
            String answer = in.readLine();
            if (answer == null) {
                err.println();
            }
            return answer != null && answer.strip().matches("(?i)y|yes");
        } catch (IOException e) {
            return false;
        }
    }

    /** Prompts like ssh: on the terminal even if streams are redirected, or else through SSH_ASKPASS. */
    @Override
    public synchronized Optional<String> ask(String question, boolean secret) {
        boolean forced = "force".equals(environment.get("SSH_ASKPASS_REQUIRE"));
        try {
            return forced ? askProgram(question) : askOnTerminal(question, secret);
        } catch (IOException noTerminal) {
            return askProgram(question);
        }
    }

    private static Optional<String> askOnTerminal(String question, boolean secret) throws IOException {
        try (BufferedReader keys = new BufferedReader(new FileReader(TTY, UTF_8));
                Writer screen = new FileWriter(TTY, UTF_8)) {
            Thread restore = new Thread(() -> stty("echo"));
            if (secret) {
                Runtime.getRuntime().addShutdownHook(restore);
                stty("-echo");
            }
            try {
                screen.append(question).append(' ').flush();
                return Optional.ofNullable(keys.readLine());
            } finally {
                if (secret) {
                    stty("echo");
                    Runtime.getRuntime().removeShutdownHook(restore);
                    screen.append('\n');
                }
            }
        }
    }

    private static void stty(String setting) {
        try {
            new ProcessBuilder("stty", setting)
                    .redirectInput(TTY)
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Optional<String> askProgram(String question) {
        String program = environment.getOrDefault("SSH_ASKPASS", "");
        if (program.isEmpty()) {
            return Optional.empty();
        }
        try {
            Process process = new ProcessBuilder(program, question)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String answer = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.onExit().join().exitValue() == 0 ? answer.lines().findFirst() : Optional.empty();
        } catch (IOException e) {
            err.println("gresdeck: SSH_ASKPASS cannot be run: " + e.getMessage());
            return Optional.empty();
        }
    }

    @Override
    public boolean trustHostKey(String host, String keyType, String fingerprint) {
        return ask(
                        "The host " + host + " is not known. Its " + keyType + " key has the fingerprint\n"
                                + fingerprint + "\nTrust it and go on (yes/no)?",
                        false)
                .filter(answer ->
                        answer.strip().equalsIgnoreCase("yes") || answer.strip().equals(fingerprint))
                .isPresent();
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no Console.isTerminal.
    boolean isInteractive() {
        return raw instanceof FileOutputStream
                && System.console() != null
                && !environment.getOrDefault("TERM", "dumb").equals("dumb");
    }
}
