package gresdeck.model.place;

import static java.util.stream.Collectors.toCollection;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A --constraint expression. Slurm reads it from left to right, with no precedence between and and or. */
final class Constraint {
    private static final Pattern TOKEN = Pattern.compile("[()\\[\\]&|,]|[^()\\[\\]&|,]+");
    private static final Pattern MATCHING_OR = Pattern.compile("([^\\[\\]*|]*)\\[([^\\[\\]()&,*]+)]([^\\[\\]*|]*)");
    private static final int MAX_DEPTH = 16;

    final Set<String> features = new LinkedHashSet<>();
    /** For [a|b], where all nodes must have the same one: the expression with each in turn. Else empty. */
    final List<String> alternatives;
    /** With other brackets or counts, a job's nodes must also agree among themselves. */
    final boolean spansNodes;

    private final String text;
    private final Deque<String> tokens;
    private final Predicate<List<String>> test;

    Constraint(String text) {
        this.text = text;
        Matcher choice = MATCHING_OR.matcher(text);
        alternatives = choice.matches()
                ? Stream.of(choice.group(2).split("\\|"))
                        .map(feature -> choice.group(1) + feature + choice.group(3))
                        .toList()
                : List.of();
        spansNodes = alternatives.isEmpty() && (text.contains("[") || text.contains("*"));
        tokens = TOKEN.matcher(text).results().map(MatchResult::group).collect(toCollection(ArrayDeque::new));
        if (tokens.size() > 2000) {
            throw malformed("it is too long");
        }
        test = text.isEmpty() ? has -> true : sequence(0);
        if (!tokens.isEmpty()) {
            throw malformed("its brackets do not pair up");
        }
    }

    boolean admits(List<String> nodeFeatures) {
        return test.test(nodeFeatures);
    }

    private Predicate<List<String>> sequence(int depth) {
        Predicate<List<String>> result = term(depth);
        while (!tokens.isEmpty() && "&|,".contains(tokens.getFirst())) {
            // Features with counts are spread over different nodes, so each node needs only one of them.
            boolean either = tokens.remove().equals("|")
                    || (!tokens.isEmpty() && tokens.getFirst().contains("*") && depth > 0);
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
            if (!tokens.isEmpty() && tokens.getFirst().startsWith("*")) {
                tokens.remove();
            }
            return inner;
        }
        String feature = token.replaceAll("^!|\\*.*", "");
        features.add(feature);
        boolean negated = token.startsWith("!");
        return has -> has.contains(feature) != negated;
    }

    private BadInputException malformed(String cause) {
        return new BadInputException("The constraint " + Words.quoted(text) + " is malformed: " + cause + ".");
    }
}
