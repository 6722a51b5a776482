package gresdeck.model.config.edit;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a folder's files into edits of the deployed ones. */
public final class WantedFiles {
    private WantedFiles() {}

    /**
     * Throws at the first fault of the files as a whole that the deployed ones do not have.
     *
     * @param writes whether Gresdeck writes the files itself, and so can clean what an editor has added
     */
    public static List<ConfigEdit> edits(
            ConfigSet deployed, ConfigSet local, ConfigEdit.AdoptAll source, boolean writes, SlurmVersion version) {
        ConfigSet found = deployed.overlaidWith(local);
        ConfigSet wanted = found;

        for (ConfigFile file : found.files()) {
            Optional<ConfigFile> old = deployed.file(file.name());
            ConfigFile fresh =
                    withPasswordsOf(old, writes && !old.equals(Optional.of(file)) ? cleaned(file, old) : file, writes);
            wanted = fresh.equals(file) ? wanted : wanted.with(List.of(fresh));
        }
        Set<String> known = errors(deployed, version).map(Finding::message).collect(toSet());
        errors(wanted, version)
                .filter(error -> !known.contains(error.message()))
                .findFirst()
                .ifPresent(error -> {
                    throw new BadInputException(error.sentence());
                });
        return List.of(source, ReplaceText.between(deployed, wanted));
    }

    private static Stream<Finding> errors(ConfigSet files, SlurmVersion version) {
        return ConfigCheck.run(Deployment.local(files), version).stream()
                .filter(finding -> finding.isError() && finding.nodes().isEmpty());
    }

    /** Slurm reads neither UTF-16, a byte-order mark nor a non-breaking space. Line ends follow the deployed file. */
    private static ConfigFile cleaned(ConfigFile file, Optional<ConfigFile> old) {
        String text = file.isUtf16() ? PastedText.decode(file.bytes()) : file.text();
        return file.with(text.replaceAll("[\ufeff\u200b]", "")
                .replaceAll("[\u00a0\udca0\u2007\u202f]", " ")
                .replaceAll("\r\n?|\n", old.map(ConfigFile::lineEnd).orElse("\n")));
    }

    /** A checkout or a snapshot seldom has the real passwords. One that is meant to change is refused later. */
    private static ConfigFile withPasswordsOf(Optional<ConfigFile> old, ConfigFile file, boolean writes) {
        Map<String, String> real = old.stream()
                .flatMap(found -> found.text().lines())
                .filter(ConfigFile::hasPassword)
                .collect(toMap(ConfigFile::withoutPasswords, line -> line, (first, again) -> again));
        return file.with(Pattern.compile("(?m)^.*(?i:pass).*$")
                .matcher(file.text())
                .replaceAll(line -> {
                    String hidden = ConfigFile.withoutPasswords(line.group());
                    return Matcher.quoteReplacement(
                            writes ? real.getOrDefault(line.group(), line.group()) : real.getOrDefault(hidden, hidden));
                }));
    }
}
