package gresdeck.model.change.reservation;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.fact.Answer;
import gresdeck.model.plan.Facts;
import gresdeck.model.queue.UserGroups;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;

/** The users and accounts that a reservation is for. With both, a job must match both. */
public record Audience(List<String> users, List<String> accounts) {
    public static Audience parse(String users, String accounts) {
        return new Audience(names(users), names(Words.lower(accounts)));
    }

    private static List<String> names(String list) {
        return Words.nonEmpty(list.split("[\\s,]+")).stream()
                .distinct()
                .sorted()
                .toList();
    }

    public boolean isEmpty() {
        return users.isEmpty() && accounts.isEmpty();
    }

    public String describe() {
        return isEmpty()
                ? "a Unix group"
                : Words.printable(String.join(
                        " in ",
                        Words.nonEmpty(
                                Words.some(users, 6),
                                accounts.isEmpty()
                                        ? ""
                                        : (accounts.size() == 1 ? "account " : "accounts ")
                                                + Words.some(accounts, 6))));
    }

    /** As settings of scontrol. A name that the cluster does not know is an error. */
    List<String> access(Facts facts) {
        Answer<Accounting> accounting = facts.scheduler().accounting();
        List<String> known = accounting.value().stream()
                .flatMap(all -> all.associations().stream())
                .map(Association::user)
                .distinct()
                .toList();
        for (String user : users) {
            if (!known.contains(user) && facts.get(UserGroups.of(user)).value().isEmpty()) {
                throw new BadInputException("The head node does not know the user " + Words.quoted(user) + "."
                        + Words.suggestion(user, known));
            }
        }
        accounts.forEach(account -> accounting
                .value()
                .orElseThrow(() -> new BadInputException("The accounts are not known. " + accounting.whyUnknown()))
                .requireAccount(account));
        return Words.nonEmpty(
                users.isEmpty() ? "" : "Users=" + String.join(",", users),
                accounts.isEmpty() ? "" : "Accounts=" + String.join(",", accounts),
                "Flags=IGNORE_JOBS");
    }
}
