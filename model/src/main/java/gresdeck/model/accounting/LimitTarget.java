package gresdeck.model.accounting;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whose limits are meant: a QOS, an account, or a user in an account. The parts that do not apply are empty.
 *
 * @param partition null for all of a user's associations with the account, and empty for the one that names no partition
 */
public record LimitTarget(
        String qos, String account, String user, @Nullable String partition) {
    public LimitTarget {
        qos = Words.lower(qos.strip());
        account = Words.lower(account.strip());
        user = user.strip();
        if (qos.isEmpty() == account.isEmpty()
                || (!qos.isEmpty() && !user.isEmpty())
                || (partition != null && !partition.isEmpty() && user.isEmpty())) {
            throw new BadInputException(
                    "Name a QOS, or an account, or a user together with an account. Only a user has a partition.");
        }
    }

    public static LimitTarget of(LimitOwner owner) {
        return owner instanceof Association one
                ? new LimitTarget("", one.account(), one.user(), one.partition())
                : new LimitTarget(((Qos) owner).name(), "", "", null);
    }

    /** Reads qos/NAME, account/NAME or user/NAME@ACCOUNT. */
    public static LimitTarget parse(String text) {
        Matcher match =
                Pattern.compile("(?i)qos/(.+)|account/(.+)|user/(.+)@(.+)").matcher(text);
        if (!match.matches()) {
            throw new BadInputException(Words.quoted(text)
                    + " names no owner of a limit. Write qos/NAME, account/NAME or user/NAME@ACCOUNT.");
        }
        return new LimitTarget(
                requireNonNullElse(match.group(1), ""),
                requireNonNullElse(match.group(2), requireNonNullElse(match.group(4), "")),
                requireNonNullElse(match.group(3), ""),
                null);
    }

    public boolean isQos() {
        return !qos.isEmpty();
    }

    /** Never empty: an unknown name is an error that gives the nearest known one. */
    public List<LimitOwner> in(Accounting accounting) {
        if (isQos()) {
            return List.of(accounting.requireQos(qos));
        }
        List<Association> ofAccount = accounting.requireAccount(account);
        List<Association> ofUser = ofAccount.stream()
                .filter(one -> one.user().equalsIgnoreCase(user))
                .toList();
        List<LimitOwner> found = ofUser.stream()
                .filter(one -> partition == null || one.partition().equals(partition))
                .map(LimitOwner.class::cast)
                .toList();
        if (found.isEmpty()) {
            throw new BadInputException("The user " + Words.quoted(user) + " has no association with the account "
                    + Words.printable(account)
                    + (ofUser.isEmpty()
                            ? "."
                                    + Words.suggestion(
                                            user,
                                            ofAccount.stream()
                                                    .map(Association::user)
                                                    .filter(name -> !name.isEmpty())
                                                    .toList())
                            : " for that partition. There is: "
                                    + Words.some(
                                            ofUser.stream()
                                                    .map(Association::label)
                                                    .toList(),
                                            5) + "."));
        }
        return found;
    }

    public String label() {
        return isQos()
                ? "QOS " + Words.printable(qos)
                : new Association(account, user, requireNonNullElse(partition, ""), List.of(), "", List.of()).label();
    }
}
