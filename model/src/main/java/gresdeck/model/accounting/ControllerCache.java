package gresdeck.model.accounting;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What only slurmctld knows about accounts, from {@code scontrol show assoc_mgr}. */
public final class ControllerCache {
    private static final Pattern USER = Pattern.compile("UserName=(\\S+)\\((\\d+)\\) DefAccount=(\\S*).*");
    private static final Pattern ASSOCIATION =
            Pattern.compile("ClusterName=\\S* Account=(\\S*) UserName=([^\\s(]*)\\S* Partition=(\\S*).*");
    private static final Pattern QOS = Pattern.compile("QOS=(\\S+)\\(\\d+\\)");
    private static final Pattern PARENT = Pattern.compile("ParentAccount=([^\\s(]+).*");
    private static final Pattern FAIR_SHARE = Pattern.compile("SharesRaw/Norm/Level/Factor=(\\d*).*/(\\d+\\.\\d+)");
    private static final Pattern SETTING = Pattern.compile("(\\w+)=(\\S*)");
    private static final Pattern AMOUNT = Pattern.compile("(?:([^=,]+)=)?(\\d{1,18})(?:\\(.*)?");
    private static final String PARENTS_SHARES = "2147483647";
    private static final Map<String, LimitKind> KINDS = Stream.of(LimitKind.values())
            .filter(kind -> kind.existsOn(false))
            .flatMap(kind -> Stream.concat(kind.names(false).stream(), Stream.of(kind.setting + "PJ"))
                    .map(name -> Map.entry(name, kind)))
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (first, again) -> first));
    private static final Pattern USED = Pattern.compile("([^=,\\s]+)=(?:N|\\d+)\\((\\d{1,18})[.\\d]*\\)");

    final Map<String, String> defaultAccounts = new HashMap<>();
    final Map<String, String> namesByUid = new HashMap<>();
    final Map<String, String> parents = new HashMap<>();
    final Map<String, Double> fairShares = new HashMap<>();
    /** The TRES minutes that each association and QOS has used so far. Its wall minutes are under the empty name. */
    final Map<String, Map<String, Long>> usedMinutes = new HashMap<>();

    final Map<String, String> shares = new HashMap<>();

    /** What slurmctld enforces on each association. It can differ from what slurmdbd lists. */
    private final Map<String, List<Limit>> limits = new HashMap<>();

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
        ifMatches(FAIR_SHARE, line, share -> {
            shares.put(owner, share.group(1).replace(PARENTS_SHARES, "parent"));
            fairShares.put(owner, Double.parseDouble(share.group(2)));
        });
        if (owner.contains("|") && (line.startsWith("Grp") || line.startsWith("Max"))) {
            SETTING.matcher(line).results().forEach(setting -> noteLimit(setting.group(1), setting.group(2)));
        }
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

    private void noteLimit(String key, String value) {
        LimitKind kind = KINDS.get(key);
        List<Limit> own = limits.computeIfAbsent(owner, unused -> new ArrayList<>(0));
        if (kind != null) {
            Words.items(value).stream()
                    .filter(item -> !item.contains("N("))
                    .forEach(item -> ifMatches(
                            AMOUNT,
                            item,
                            amount -> own.add(new Limit(
                                    kind, requireNonNullElse(amount.group(1), ""), Long.parseLong(amount.group(2))))));
        }
    }

    /** With slurmctld's own values of the limits that are inherited, where it has printed them. */
    Association asEnforced(Association listed) {
        return !limits.containsKey(listed.key())
                ? listed
                : listed.withLimits(Stream.concat(
                                listed.limits().stream().filter(limit -> limit.kind().scope == LimitKind.Scope.GROUP),
                                limits.get(listed.key()).stream()
                                        .filter(limit -> limit.kind().scope != LimitKind.Scope.GROUP))
                        .sorted(Comparator.comparing(Limit::kind))
                        .toList());
    }

    /** Empty if slurmctld has printed no limits for it. */
    public Optional<List<Limit>> limitsOf(Association association) {
        return Optional.ofNullable(limits.get(association.key()));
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
