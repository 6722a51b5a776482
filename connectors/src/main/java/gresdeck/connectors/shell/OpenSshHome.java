package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.connectors.store.SafeFiles;
import gresdeck.connectors.store.StoreException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A private folder for the system ssh's sockets, and the way by which its questions reach the admin. */
final class OpenSshHome implements AutoCloseable {
    /** Question and answer go through named pipes, so that no secret touches the disk or a command line. */
    private static final String ASKPASS = """
        #!/bin/sh
        [ "$SSH_ASKPASS_PROMPT" != none ] || exit 0
        here=${0%/*}
        mkfifo "$here/answer.$$" || exit
        exec 3<>"$here/answer.$$"
        printf '%s %s\\0' $$ "$1" >"$here/questions"
        IFS= read -r answer <&3
        [ -n "$answer" ] && printf '%s\\n' "${answer#=}"
        """;

    private static final Pattern UNKNOWN_HOST = Pattern.compile(
            "(?s).*authenticity of host '(\\S+?)[ '].*?(\\S+) key fingerprint is:? (SHA256:[\\w+/]+).*");

    private final Prompter prompter;
    private final Map<String, String> environment;
    private final AtomicInteger sockets = new AtomicInteger();
    private @Nullable Path folder;
    private @Nullable FileChannel questions;

    OpenSshHome(Prompter prompter, Map<String, String> environment) {
        this.prompter = prompter;
        this.environment = environment;
    }

    private synchronized Path folder() {
        try {
            if (folder == null) {
                Path made = Files.createTempDirectory("gresdeck-ssh");
                folder = made;
                if (File.separatorChar == '/') {
                    Files.writeString(made.resolve("askpass"), ASKPASS).toFile().setExecutable(true);
                    LocalTransport.runProgram(
                            new ProcessBuilder(
                                    "mkfifo", made.resolve("questions").toString()),
                            new byte[0],
                            Duration.ofSeconds(20));
                    // Opened for writing too, so that it neither blocks here nor ends between two questions.
                    FileChannel pipe = FileChannel.open(
                            made.resolve("questions"), StandardOpenOption.READ, StandardOpenOption.WRITE);
                    questions = pipe;
                    Exchange.inBackground(() -> serve(made, pipe));
                }
            }
            return folder;
        } catch (IOException e) {
            throw new ClusterException(
                    ClusterException.Kind.SSH_CONFIG,
                    "Cannot make a temporary folder for ssh: " + e.getMessage() + ".",
                    e);
        }
    }

    private void serve(Path in, FileChannel pipe) {
        ByteArrayOutputStream question = new ByteArrayOutputStream();
        try {
            for (ByteBuffer next = ByteBuffer.allocate(1); pipe.read(next.clear()) > 0; ) {
                if (next.get(0) == 0) {
                    reply(in, question.toString(UTF_8));
                    question.reset();
                } else {
                    question.write(next.get(0));
                }
            }
        } catch (IOException closed) {
            LoggerFactory.getLogger(OpenSshHome.class).debug("ssh will ask nothing more", closed);
        }
    }

    private void reply(Path in, String line) {
        String[] parts = line.split(" ", 2);
        Path path = in.resolve("answer." + parts[0]);
        // Opened for reading too: to open it only for writing would block for good if the asker has been ended.
        try (FileChannel pipe = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Files.delete(path);
            if (ProcessHandle.of(Long.parseLong(parts[0])).isPresent()) {
                pipe.write(UTF_8.encode(answer(parts[1]).map(text -> "=" + text).orElse("") + "\n"));
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(OpenSshHome.class).info("ssh no longer waits for its answer: {}", e.getMessage());
        }
    }

    private Optional<String> answer(String question) {
        Matcher host = UNKNOWN_HOST.matcher(question);
        return host.matches()
                ? Optional.of(prompter.trustHostKey(host.group(1), host.group(2), host.group(3)) ? "yes" : "no")
                : prompter.ask(Words.printableLines(question.strip()), true);
    }

    Path newSocket() {
        return folder().resolve(Integer.toString(sockets.incrementAndGet()));
    }

    Path fileWith(String text) {
        Path file = folder().resolve(ConfigFile.of("", text).hash());
        try {
            SafeFiles.replace(file, text.getBytes(UTF_8));
            return file;
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }

    ProcessBuilder process(List<String> words, boolean mayAsk) {
        ProcessBuilder builder = new ProcessBuilder(words);
        builder.environment().putAll(environment);
        if (mayAsk && File.separatorChar == '/') {
            builder.environment()
                    .putAll(Map.of(
                            "SSH_ASKPASS", folder().resolve("askpass").toString(), "SSH_ASKPASS_REQUIRE", "force"));
        }
        return builder;
    }

    @Override
    public synchronized void close() {
        if (folder == null) {
            return;
        }
        try (FileChannel unused = questions;
                Stream<Path> files = Files.list(folder)) {
            files.forEach(file -> file.toFile().delete());
            Files.delete(folder);
        } catch (IOException e) {
            LoggerFactory.getLogger(OpenSshHome.class).info("Could not remove {}: {}", folder, e.getMessage());
        }
    }
}
