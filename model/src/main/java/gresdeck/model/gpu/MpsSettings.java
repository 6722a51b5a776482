package gresdeck.model.gpu;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How an MPS daemon is set. Making one checks the values, since the daemon takes bad ones without a word.
 *
 * @param threads the default thread percentage; 0 in a request leaves it as it is
 * @param memory the default pinned memory limit of each device, such as 4G; empty for none, and in a request to leave it
 * @param pipeFolder empty in a request for the usual one
 */
public record MpsSettings(int threads, String memory, boolean multiUser, String pipeFolder, String logFolder) {
    private static final Pattern SIZE = Pattern.compile("(?i)([1-9]\\d{0,6}) ?([MG])(?:i?B)?");

    public static final MpsSettings UNSET = new MpsSettings(0, "", false, "", "");
    /** In a request: lift the memory limit. */
    public static final String NO_LIMIT = "none";

    public static final String PIPES = "/run/nvidia-mps";
    public static final String LOGS = "/var/log/nvidia-mps";
    /** Where clients look unless told otherwise. */
    public static final String NVIDIA_PIPE = "/tmp/nvidia-mps";

    public MpsSettings {
        if (threads < 0 || threads > 100) {
            throw badThreads(Integer.toString(threads));
        }
        Matcher size = SIZE.matcher(memory.strip());
        if (size.matches()) {
            memory = size.group(1) + size.group(2).toUpperCase(Locale.ROOT);
        } else if (!memory.isEmpty() && !memory.equals(NO_LIMIT)) {
            throw new BadInputException(Words.quoted(memory)
                    + " is not a memory size. Write a whole number with M or G, such as 4G, or 'none'.");
        }
        pipeFolder = folder(pipeFolder);
        logFolder = folder(logFolder);
    }

    /** Empty text gives 0. */
    public static int percentage(String text) {
        String digits = text.strip().replaceFirst(" ?%$", "");
        if (!digits.matches("|[1-9]\\d?|100")) {
            throw badThreads(text);
        }
        return digits.isEmpty() ? 0 : Integer.parseInt(digits);
    }

    private static BadInputException badThreads(String text) {
        return new BadInputException(
                "The thread percentage must be a whole number from 1 to 100, not " + Words.quoted(text) + ".");
    }

    public static boolean isFolder(String path) {
        return path.matches("(/[\\w+-][\\w.+-]*){2,}") && path.length() <= 200;
    }

    private static String folder(String text) {
        String path = text.strip().replaceFirst("/+$", "");
        if (!text.isBlank() && !isFolder(path)) {
            throw new BadInputException(Words.quoted(text)
                    + " cannot be an MPS directory. Give a full path of its own, of letters, digits and _ . + -");
        }
        return path;
    }

    public long memoryMiB() {
        return memory.isEmpty() || memory.equals(NO_LIMIT)
                ? 0
                : Long.parseLong(memory.substring(0, memory.length() - 1)) << (memory.endsWith("G") ? 10 : 0);
    }

    /** These settings, with whatever the request names in their place. */
    public MpsSettings with(MpsSettings request) {
        return new MpsSettings(
                request.threads > 0 ? request.threads : threads,
                request.memory.equals(NO_LIMIT) ? "" : request.memory.isEmpty() ? memory : request.memory,
                multiUser || request.multiUser,
                request.pipeFolder.isEmpty() ? pipeFolder : request.pipeFolder,
                request.logFolder.isEmpty() ? logFolder : request.logFolder);
    }

    public boolean sameAs(MpsSettings other) {
        return threads == other.threads
                && memoryMiB() == other.memoryMiB()
                && multiUser == other.multiUser
                && pipeFolder.equals(other.pipeFolder);
    }

    /** A running daemon can take new limits, but has no command for anything else. */
    public boolean needsRestartToBecome(MpsSettings next) {
        return multiUser != next.multiUser
                || !pipeFolder.equals(next.pipeFolder)
                || !logFolder.equals(next.logFolder)
                || (!memory.isEmpty() && next.memory.isEmpty());
    }

    public String describe() {
        return threads + " %" + (memory.isEmpty() ? "" : ", " + memory) + (multiUser ? ", multi-user" : "");
    }
}
