package gresdeck.model.accounting;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.fact.Table;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What slurmdbd lets a user do.
 *
 * @param coordinates the accounts, with all that lie below them
 */
public record UserRights(String user, Level level, List<String> coordinates) {
    /** Slurm's AdminLevel, the least first. */
    public enum Level {
        NONE,
        OPERATOR,
        ADMINISTRATOR
    }

    /** Root and SlurmUser may do everything. Without slurmdbd, nobody else has a level. */
    public static Answer<UserRights> of(String user, RunningConfig config, Query.Source source) {
        if (user.equals("root") || config.get("SlurmUser").startsWith(user + "(")) {
            return Answer.of(new UserRights(user, Level.ADMINISTRATOR, List.of()));
        }
        if (!config.isKnown()) {
            return Answer.unknown("Slurm's settings are not known.");
        }
        return !config.hasSlurmdbd()
                ? Answer.of(new UserRights(user, Level.NONE, List.of()))
                : source.get(new Query<>(
                        "sacctmgr-show-user.txt",
                        known -> Answer.of(List.of(
                                "sacctmgr",
                                "-P",
                                "show",
                                "user",
                                "where",
                                "name=" + user,
                                "withcoord",
                                "format=User,AdminLevel,Coordinators")),
                        List.of(),
                        text -> parse(user, text),
                        Duration.ofMinutes(2)));
    }

    private static UserRights parse(String user, String text) {
        Map<String, String> row = Table.rows(text, "sacctmgr show user", "User").stream()
                .findFirst()
                .orElse(Map.of());
        String level = row.getOrDefault("Admin", "");
        return new UserRights(
                user,
                level.startsWith("Admin")
                        ? Level.ADMINISTRATOR
                        : level.equals("Operator") ? Level.OPERATOR : Level.NONE,
                Words.items(row.getOrDefault("Coord Accounts", "")));
    }

    /** Why Slurm refuses what needs this level; empty if it does not. */
    public Optional<String> whyRefused(Level needed) {
        return lackOf(needed)
                .map(lack -> user + " is not root or SlurmUser, and lacks " + lack
                        + ". Turn on sudo (--sudo), or have the right granted.");
    }

    /** What is missing; empty if nothing is. */
    private Optional<String> lackOf(Level needed) {
        return level.compareTo(needed) >= 0
                ? Optional.empty()
                : Optional.of("AdminLevel=" + (needed == Level.OPERATOR ? "Operator" : "Administrator"));
    }

    /** A coordinator may edit the limits of what lies below an account, but not of the account itself. */
    public Optional<String> lackFor(LimitOwner owner, Accounting accounting) {
        if (!(owner instanceof Association association)) {
            return lackOf(Level.ADMINISTRATOR);
        }
        boolean isCoordinator = accounting.lineage(association).stream()
                .skip(1)
                .anyMatch(above -> coordinates.contains(above.account()));
        return lackOf(Level.OPERATOR)
                .filter(lack -> !isCoordinator)
                .map(lack -> lack + ", or to be the coordinator of an account above it");
    }
}
