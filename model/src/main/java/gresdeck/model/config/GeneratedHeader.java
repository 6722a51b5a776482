package gresdeck.model.config;

import gresdeck.model.text.Words;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises a file that a tool such as Ansible or ParallelCluster writes anew on each run. */
public final class GeneratedHeader {
    private static final Pattern MARKER = Pattern.compile(
            "(?i)(do ?n[o']t|not be|never) (\\w+ )?(edit|modif|change)|managed by|(ansible|puppet|chef|salt)[ _-]managed|(auto-?|automatically )generated|generated (by|from|automatically)|be overwritten");

    private GeneratedHeader() {}

    /** The comment at the top that says so. Slurm's configurator writes a file only once, so its header does not count. */
    public static Optional<String> of(ConfigFile file) {
        return file.text()
                .lines()
                .map(String::strip)
                .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
                .filter(line ->
                        MARKER.matcher(line).find() && !Words.lower(line).contains("configurator"))
                .map(line -> line.replaceFirst("^#+ *", ""))
                .findFirst();
    }
}
