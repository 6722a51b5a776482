package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;

/** Collects findings about lines. */
final class Findings {
    static final String EXITS = " Slurm's daemons exit on it.";

    final List<Finding> all = new ArrayList<>();

    void error(ConfigLine line, String rule, String message, String fix) {
        add(line, true, rule, message, fix);
    }

    /** The line is 0 where the fault lies in none. */
    void error(ConfigFile file, int line, String rule, String message, String fix) {
        all.add(new Finding(rule, Finding.Severity.ERROR, List.of(), file.name(), line, message, fix));
    }

    void warn(ConfigLine line, String rule, String message, String fix) {
        add(line, false, rule, message, fix);
    }

    void warn(ConfigFile file, String rule, String message, String fix) {
        all.add(new Finding(rule, Finding.Severity.WARNING, List.of(), file.name(), 0, message, fix));
    }

    void add(ConfigLine line, boolean isError, String rule, String message, String fix) {
        all.add(Finding.at(line, isError ? Finding.Severity.ERROR : Finding.Severity.WARNING, rule, message, fix));
    }

    void unknownKey(ConfigLine line, String lineKind, ConfigLine.Setting setting, SlurmVersion version) {
        List<String> known = SlurmKeys.spellings(lineKind);
        String hint = known.stream().anyMatch(setting::is)
                ? " It belongs to another version."
                : Words.suggestion(setting.key(), known);
        add(
                line,
                lineKind.equals("gres") || SlurmKeys.covers(version),
                "unknown-key",
                "Slurm " + version + " has no key " + Words.quoted(setting.key()) + " here." + EXITS,
                "Fix or remove it." + hint);
    }

    boolean hasError() {
        return all.stream().anyMatch(Finding::isError);
    }
}
