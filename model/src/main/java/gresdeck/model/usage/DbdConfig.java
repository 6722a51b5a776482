package gresdeck.model.usage;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** slurmdbd's own settings, which decide what sacct and sacctmgr show. */
public record DbdConfig(Map<String, String> values) {
    public static final Query<DbdConfig> QUERY = new Query<>(
            "sacctmgr-show-config.txt",
            config -> Query.commandIf(
                    config.hasSlurmdbd(), "This cluster has no slurmdbd.", "sacctmgr", "show", "config"),
            List.of(),
            DbdConfig::parse,
            Duration.ofMinutes(2));

    /** How many records slurmctld has yet to hand to slurmdbd. */
    public static final Query<Long> BACKLOG = new Query<>(
            "sdiag.txt",
            config -> Answer.of(List.of("sdiag")),
            List.of(),
            text -> Pattern.compile("DBD Agent queue size: *(\\d{1,18})")
                    .matcher(text)
                    .results()
                    .map(size -> Long.valueOf(size.group(1)))
                    .findFirst()
                    .orElseThrow(() -> new BadInputException("sdiag does not show the DBD Agent queue.")),
            Duration.ZERO);

    private static final Pattern AGE = Pattern.compile("(\\d{1,6}) (hour|day|month)s?\\*?");

    /** slurm.conf's settings come first, so the last line of a name is slurmdbd's. */
    private static DbdConfig parse(String text) {
        Map<String, String> values = Pattern.compile("(?m)^(\\w+) += *(.*)$")
                .matcher(text)
                .results()
                .collect(toMap(line -> line.group(1), line -> line.group(2).strip(), (earlier, later) -> later));
        if (!values.containsKey("PurgeJobAfter")) {
            throw new BadInputException("slurmdbd did not give its settings.");
        }
        return new DbdConfig(values);
    }

    public boolean hides(String subject) {
        return Words.items(values.getOrDefault("PrivateData", "")).contains(subject);
    }

    /** A note if the setting, such as PurgeJobAfter, may have deleted records of the period. */
    public Optional<String> purged(String setting, String what, Instant from, Instant now) {
        Matcher age = AGE.matcher(values.getOrDefault(setting, ""));
        if (!age.matches()) {
            return Optional.empty();
        }
        Instant kept = now.atOffset(ZoneOffset.UTC)
                .minus(
                        Long.parseLong(age.group(1)),
                        ChronoUnit.valueOf(age.group(2).toUpperCase(Locale.ROOT) + "S"))
                .toInstant();
        return Optional.of("slurmdbd deletes " + what + " after " + age.group().replace("*", "") + " (" + setting
                        + "), so the figures before " + Times.minute(kept) + " may be too low.")
                .filter(note -> from.isBefore(kept));
    }
}
