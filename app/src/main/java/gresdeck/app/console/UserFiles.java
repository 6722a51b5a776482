package gresdeck.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExactText;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The files that the admin names: exports to write, and scripts to read. Calls block. */
public final class UserFiles {
    private static final int MAX_SCRIPT = 65_536;
    private static final int MAX_OUTPUT = 64 << 20;

    private UserFiles() {}

    public static void export(Path file, byte[] content) {
        try {
            SafeFiles.replace(file, content);
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }

    /** Writes each text to its relative path in the folder. Scripts become executable. */
    public static void export(Path folder, Map<String, String> texts) {
        texts.forEach((name, text) -> {
            export(folder.resolve(name), text.getBytes(UTF_8));
            if (text.startsWith("#!")) {
                folder.resolve(name).toFile().setExecutable(true, false);
            }
        });
    }

    /** Saves and returns the slurm.conf lines. With a session, the scripts also call the site's existing ones. */
    public static String exportScripts(
            Path folder, JobScripts scripts, Optional<Session> session, Optional<String> installFolder) {
        ConfigSet site = session.map(open -> open.config()
                        .report(open.reader().read(), false, Optional.empty())
                        .files()
                        .main())
                .orElse(ConfigSet.of(""));
        String lines = JobScripts.settings(installFolder.orElse(site.folder().isEmpty() ? "/etc/slurm" : site.folder()))
                .entrySet()
                .stream()
                .map(line -> line.getKey() + "=" + line.getValue() + "\n")
                .collect(joining());
        Map<String, String> texts = new TreeMap<>(Map.of(
                "slurm.conf.snippet",
                "# Add " + String.join(",", scripts.features()) + " to the Features of the GPU nodes.\n" + lines));
        scripts.files(site).forEach(file -> texts.put(file.name(), file.text()));
        export(folder, texts);
        return lines;
    }

    /** Keeps the file's line endings. */
    public static String readText(Path file) {
        return PastedText.asSaved(start(file));
    }

    private static byte[] start(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(1 << 22);
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + file + ": " + SafeFiles.cause(e) + ".", e);
        }
    }

    /** A script for the nodes, with Unix line ends. It runs as root, so nothing is guessed about its other bytes. */
    public static String readScript(Path file) {
        String text = ExactText.decode(start(file)).replace("\r\n", "\n").replaceFirst("^\ufeff", "");
        String objection = text.isBlank()
                ? "it is empty"
                : text.length() > MAX_SCRIPT
                        ? "it is longer than 64 KiB. Have a short script fetch the rest"
                        : text.contains("\0") ? "it is not text, or is saved as UTF-16" : "";
        if (!objection.isEmpty()) {
            throw new BadInputException(file + " cannot be the script: " + objection + ".");
        }
        return text;
    }

    /** Saved or pasted output of a program. The path - is standard input. */
    static String readOutput(Path file) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_OUTPUT + 1);
            if (bytes.length > MAX_OUTPUT) {
                throw new BadInputException(file + " is larger than " + (MAX_OUTPUT >> 20)
                        + " MiB. Save a shorter period, or fewer columns.");
            }
            return PastedText.decode(bytes);
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + file + ": " + SafeFiles.cause(e) + ".", e);
        }
    }
}
