package gresdeck.model.access;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A program and its arguments. Nothing in it is ever read by a shell as syntax.
 *
 * @param environment variables for the program; an empty value unsets one
 * @param keptBySudo the variables among them that must also reach it under sudo
 * @param needsRoot whether to go through sudo, where the profile allows that
 */
public record Command(
        List<String> words,
        Map<String, String> environment,
        List<String> keptBySudo,
        boolean needsRoot,
        Duration timeout,
        String input,
        boolean leavesDaemon) {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

    public static Command of(String... words) {
        return of(List.of(words));
    }

    public static Command of(List<String> words) {
        return new Command(List.copyOf(words), Map.of(), List.of(), false, Duration.ofSeconds(60), "", false);
    }

    /** A fixed script. Whatever varies goes in as positional parameters. */
    public static Command script(String script, String... parameters) {
        return of(Stream.concat(Stream.of("sh", "-c", script, "gresdeck"), Stream.of(parameters))
                .toList());
    }

    public Command with(Map<String, String> newEnvironment, List<String> newKeptBySudo) {
        return new Command(words, newEnvironment, newKeptBySudo, needsRoot, timeout, input, leavesDaemon);
    }

    public Command asRoot() {
        return new Command(words, environment, keptBySudo, true, timeout, input, leavesDaemon);
    }

    public Command within(Duration newTimeout) {
        return new Command(words, environment, keptBySudo, needsRoot, newTimeout, input, leavesDaemon);
    }

    /** With this text on its standard input. Not for sudo, which may need that for a password. */
    public Command reading(String text) {
        return new Command(words, environment, keptBySudo, needsRoot, timeout, text, leavesDaemon);
    }

    /** For a command that starts a daemon, which must not inherit the connection and hold it open. */
    public Command detached() {
        return new Command(words, environment, keptBySudo, needsRoot, timeout, input, true);
    }

    public String line() {
        return words.stream().map(Command::quote).collect(joining(" "));
    }

    public static String quote(String word) {
        if (word.indexOf('\0') >= 0) {
            throw new BadInputException("A command cannot hold a NUL character: " + Words.quoted(word));
        }
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
