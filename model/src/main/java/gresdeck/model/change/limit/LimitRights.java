package gresdeck.model.change.limit;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.fact.Table;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What slurmdbd lets a user do to limits. */
record LimitRights(String level, List<String> coordinates) {
    static Query<LimitRights> of(String user) {
        return new Query<>(
                "sacctmgr-show-user.txt",
                config -> Answer.of(List.of(
                        "sacctmgr",
                        "-P",
                        "show",
                        "user",
                        "where",
                        "name=" + user,
                        "withcoord",
                        "format=User,AdminLevel,Coordinators")),
                List.of(),
                LimitRights::parse,
                Duration.ofMinutes(2));
    }

    private static LimitRights parse(String text) {
        Map<String, String> row = Table.rows(text, "sacctmgr show user", "User").stream()
                .findFirst()
                .orElse(Map.of());
        return new LimitRights(row.getOrDefault("Admin", "None"), Words.items(row.getOrDefault("Coord Accounts", "")));
    }

    /** What is missing; empty if nothing is. A coordinator may edit what lies below an account, but not the account itself. */
    Optional<String> lackFor(LimitOwner owner, Accounting accounting) {
        if (level.startsWith("Admin")) {
            return Optional.empty();
        }
        if (!(owner instanceof Association association)) {
            return Optional.of("AdminLevel=Administrator");
        }
        boolean isCoordinator = accounting.lineage(association).stream()
                .skip(1)
                .anyMatch(above -> coordinates.contains(above.account()));
        return level.equals("Operator") || isCoordinator
                ? Optional.empty()
                : Optional.of("AdminLevel=Operator, or to be the coordinator of an account above it");
    }
}
