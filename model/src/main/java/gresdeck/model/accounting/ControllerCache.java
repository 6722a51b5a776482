package gresdeck.model.accounting;

import gresdeck.model.text.BadInputException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What only slurmctld knows about accounts, from {@code scontrol show assoc_mgr}. */
public final class ControllerCache {
    private static final Pattern USER = Pattern.compile("UserName=(\\S+)\\((\\d+)\\) DefAccount=(\\S*).*");
    private static final Pattern ASSOCIATION =
            Pattern.compile("ClusterName=\\S* Account=(\\S*) UserName=([^\\s(]*)\\S* Partition=(\\S*).*");
    private static final Pattern QOS = Pattern.compile("QOS=(\\S+)\\(\\d+\\)");
    private static final Pattern PARENT = Pattern.compile("ParentAccount=([^\\s(]+).*");
    private static final Pattern FAIR_SHARE = Pattern.compile("SharesRaw/Norm/Level/Factor=.*/(\\d+\\.\\d+)");
    private static final Pattern USED = Pattern.compile("([^=,\\s]+)=(?:N|\\d+)\\((\\d{1,18})[.\\d]*\\)");

    final Map<String, String> defaultAccounts = new HashMap<>();
    final Map<String, String> namesByUid = new HashMap<>();
    final Map<String, String> parents = new HashMap<>();
    final Map<String, Double> fairShares = new HashMap<>();
    /** The TRES minutes that each association and QOS has used so far. Its wall minutes are under the empty name. */
    final Map<String, Map<String, Long>> usedMinutes = new HashMap<>();

    private String account = "";
    private String owner = "";

    ControllerCache(String text) {
        if (!text.contains("Association Records") || !text.contains("QOS Records")) {
            throw new BadInputException("The output of scontrol show assoc_mgr lacks associations or QOS.");
        }
        text.lines().map(String::strip).forEach(this::read);
    }

    private void read(String line) {
        ifMatches(USER, line, user -> {
            defaultAccounts.put(user.group(1), user.group(3));
            namesByUid.put(user.group(2), user.group(1));
        });
        ifMatches(ASSOCIATION, line, found -> {
            account = found.group(1);
            owner = Association.key(account, found.group(2), found.group(3));
        });
        ifMatches(QOS, line, qos -> owner = qos.group(1));
        ifMatches(FAIR_SHARE, line, share -> fairShares.put(owner, Double.parseDouble(share.group(1))));
        if (owner.endsWith("||")) {
            ifMatches(PARENT, line, parent -> parents.put(account, parent.group(1)));
        }
        if (line.startsWith("GrpTRESMins=")) {
            USED.matcher(line).results().forEach(used -> noteUsed(used.group(1), used));
        } else if (line.contains("GrpWall=")) {
            USED.matcher(line)
                    .results()
                    .filter(used -> used.group(1).equals("GrpWall"))
                    .forEach(used -> noteUsed("", used));
        }
    }

    private void noteUsed(String tres, MatchResult used) {
        long minutes = Long.parseLong(used.group(2));
        if (minutes > 0) {
            usedMinutes.computeIfAbsent(owner, key -> new HashMap<>()).put(tres, minutes);
        }
    }

    private static void ifMatches(Pattern pattern, String line, Consumer<Matcher> action) {
        Matcher match = pattern.matcher(line);
        if (match.matches()) {
            action.accept(match);
        }
    }
}
