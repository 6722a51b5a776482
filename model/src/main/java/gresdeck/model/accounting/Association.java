package gresdeck.model.accounting;

import gresdeck.model.fact.Table;
import gresdeck.model.text.Words;
import java.util.List;

/**
 * An account, or a user in an account.
 *
 * @param user empty for the account itself
 * @param partition empty unless it applies to one partition only
 * @param qos those that its jobs may use
 */
public record Association(
        String account, String user, String partition, List<String> qos, String defaultQos, List<Limit> limits)
        implements LimitOwner {
    static List<Association> parse(String text) {
        return Table.rows(text, "sacctmgr show assoc", "Account").stream()
                .map(row -> new Association(
                        row.getOrDefault("Account", ""),
                        row.getOrDefault("User", ""),
                        row.getOrDefault("Partition", ""),
                        Words.items(row.getOrDefault("QOS", "")),
                        row.getOrDefault("Def QOS", ""),
                        Limit.inRow(row)))
                .toList();
    }

    Association withLimits(List<Limit> newLimits) {
        return new Association(account, user, partition, qos, defaultQos, newLimits);
    }

    String key() {
        return key(account, user, partition);
    }

    static String key(String account, String user, String partition) {
        return account + "|" + user + "|" + partition;
    }

    /** Slurm takes the only allowed QOS where there is no default, and otherwise "normal". */
    public String qosWithoutOption() {
        return !defaultQos.isEmpty() ? defaultQos : qos.size() == 1 ? qos.get(0) : "normal";
    }

    @Override
    public String label() {
        return Words.printable((user.isEmpty() ? "" : "user " + user + " in ") + "account " + account
                + (partition.isEmpty() ? "" : ", partition " + partition));
    }
}
