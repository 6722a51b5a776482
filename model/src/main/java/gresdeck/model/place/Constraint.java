package gresdeck.model.place;

import static java.util.stream.Collectors.toCollection;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A --constraint expression. Slurm reads it from left to right, with no precedence between and and or. */
final class Constraint {
    /** From a*2: so many of the job's nodes must pass the test. A node counts towards one quota only. */
    record Quota(String text, Predicate<List<String>> test, int nodes) {}

    private static final Pattern TOKEN = Pattern.compile("[()\\[\\]&|,]|[^()\\[\\]&|,]+");
    private static final Pattern MATCHING_OR = Pattern.compile("([^\\[\\]*|]*)\\[([^\\[\\]*]+)]([^\\[\\]*|]*)");
    private static final Pattern CHOICE = Pattern.compile("\\([^()]*\\)|[^()|&,]+");
    private static final int MAX_DEPTH = 16;

    final Set<String> features = new LinkedHashSet<>();
    /** For [a|b], where all nodes must have the same one: the expression with each in turn. Else empty. */
    final List<String> alternatives;

    final List<Quota> quotas = new ArrayList<>();

    private final String text;
    private final Deque<String> tokens;
    private final Predicate<List<String>> test;

    Constraint(String text) {
        this.text = text;
        Matcher choice = MATCHING_OR.matcher(text);
        alternatives = choice.matches()
                        && CHOICE.matcher(choice.group(2)).replaceAll("").matches("\\|*")
                ? CHOICE.matcher(choice.group(2))
                        .results()
                        .map(one -> choice.group(1) + one.group() + choice.group(3))
                        .toList()
                : List.of();
        tokens = TOKEN.matcher(text).results().map(MatchResult::group).collect(toCollection(ArrayDeque::new));
        if (tokens.size() > 2000) {
            throw malformed("it is too long");
        }
        test = text.isEmpty() ? has -> true : sequence(0);
        if (!tokens.isEmpty()) {
            throw malformed("its brackets do not pair up");
        }
    }

    int quotaNodes() {
        return quotas.stream().mapToInt(Quota::nodes).sum();
    }

    /** Whether it has brackets that are neither a choice nor a list of counts. */
    boolean hasOtherBrackets() {
        return text.contains("[") && alternatives.isEmpty() && (quotas.isEmpty() || text.matches(".*\\[[^(]*\\|.*"));
    }

    /** Whether brackets join features without counts, as in [a&b]. */
    boolean lacksCounts() {
        return quotas.isEmpty() && text.matches(".*\\[[^\\]|(]*[&,][^\\]|]*].*");
    }

    /** Whether a count stands beside other terms without brackets, as in a*1&b. */
    boolean hasLooseCount() {
        String outside = text.replaceAll("\\[[^\\]]*]|\\([^()]*\\)", "x");
        return outside.contains("*") && outside.matches(".*[&|,].*");
    }

    /** What every node of the job must meet. */
    boolean admits(List<String> nodeFeatures) {
        return test.test(nodeFeatures);
    }

    private Predicate<List<String>> sequence(int depth) {
        Predicate<List<String>> result = term(depth);
        while (!tokens.isEmpty() && "&|,".contains(tokens.getFirst())) {
            boolean either = tokens.remove().equals("|");
            result = either ? result.or(term(depth)) : result.and(term(depth));
        }
        return result;
    }

    private Predicate<List<String>> term(int depth) {
        String token = tokens.poll();
        if (token == null || ")]&|,".contains(token) || depth > MAX_DEPTH) {
            throw malformed("a feature is missing");
        }
        if (token.equals("(") || token.equals("[")) {
            Predicate<List<String>> inner = sequence(depth + 1);
            if (!(token.equals("(") ? ")" : "]").equals(tokens.poll())) {
                throw malformed("its brackets do not pair up");
            }
            return !tokens.isEmpty() && tokens.getFirst().startsWith("*")
                    ? quota("those features", inner, tokens.remove())
                    : inner;
        }
        String feature = token.replaceAll("^!|\\*.*", "");
        features.add(feature);
        boolean negated = token.startsWith("!");
        Predicate<List<String>> single = has -> has.contains(feature) != negated;
        return token.contains("*") ? quota(feature, single, token.substring(token.indexOf('*'))) : single;
    }

    /** The job's other nodes need not pass the test. */
    private Predicate<List<String>> quota(String name, Predicate<List<String>> counted, String count) {
        if (!count.matches("\\*0*[1-9]\\d{0,5}")) {
            throw malformed("a * needs a number of nodes after it");
        }
        quotas.add(new Quota(name, counted, Integer.parseInt(count.substring(1))));
        return has -> true;
    }

    private BadInputException malformed(String cause) {
        return new BadInputException("The constraint " + Words.quoted(text) + " is malformed: " + cause + ".");
    }
}
