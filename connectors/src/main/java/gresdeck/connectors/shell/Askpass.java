package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.Prompter;
import gresdeck.model.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Forwards the system ssh's prompts to the admin, through an SSH_ASKPASS script. */
final class Askpass implements Closeable {
    /** Question and answer go through named pipes, so that no secret touches the disk or a command line. */
    private static final String SCRIPT = """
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
    private final Path folder;
    private final FileChannel questions;

    /** Writes the script "askpass" into the folder, and answers its questions until closed. */
    Askpass(Prompter prompter, Path folder) throws IOException {
        this.prompter = prompter;
        this.folder = folder;
        Files.writeString(folder.resolve("askpass"), SCRIPT).toFile().setExecutable(true);
        Path fifo = folder.resolve("questions");
        LocalTransport.runProgram(new ProcessBuilder("mkfifo", fifo.toString()), new byte[0], Duration.ofSeconds(20));
        // Opened for writing too, so that opening does not block and reading does not end between two questions.
        questions = FileChannel.open(fifo, StandardOpenOption.READ, StandardOpenOption.WRITE);
        ProcessIo.inBackground(this::serve);
    }

    private void serve() {
        ByteArrayOutputStream question = new ByteArrayOutputStream();
        try {
            for (ByteBuffer next = ByteBuffer.allocate(1); questions.read(next.clear()) > 0; ) {
                if (next.get(0) == 0) {
                    reply(question.toString(UTF_8));
                    question.reset();
                } else {
                    question.write(next.get(0));
                }
            }
        } catch (IOException closed) {
            LoggerFactory.getLogger(Askpass.class).debug("ssh will ask nothing more", closed);
        }
    }

    private void reply(String line) {
        String[] parts = line.split(" ", 2);
        Path path = folder.resolve("answer." + parts[0]);
        // Open read-write: a write-only open would block forever if the script has been killed.
        try (FileChannel pipe = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Files.delete(path);
            if (ProcessHandle.of(Long.parseLong(parts[0])).isPresent()) {
                pipe.write(UTF_8.encode(answer(parts[1]).map(text -> "=" + text).orElse("") + "\n"));
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Askpass.class).info("ssh no longer waits for its answer: {}", e.getMessage());
        }
    }

    private Optional<String> answer(String question) {
        Matcher host = UNKNOWN_HOST.matcher(question);
        return host.matches()
                ? Optional.of(prompter.trustHostKey(host.group(1), host.group(2), host.group(3)) ? "yes" : "no")
                : prompter.ask(Words.printableLines(question.strip()), true);
    }

    @Override
    public void close() throws IOException {
        questions.close();
    }
}
