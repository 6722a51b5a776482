package gresdeck.model.text;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Slurm's range notation for names, such as {@code gpu[01-03,07],login}. Device files use it too. */
public final class Hostlist {
    public static final int MAX_NAMES = 262_144;
    private static final int MAX_DIGITS = 18;
    private static final int MAX_NAME_LENGTH = 1024;

    private static final int AVERAGE_NAME_LENGTH = 64;

    private Hostlist() {}

    /** The names in written order, repeats included. */
    public static List<String> expand(String hostlist) {
        List<String> names = new ArrayList<>();
        for (String term : terms(hostlist)) {
            names.addAll(expandTerm(term, MAX_NAMES - names.size()));
        }
        return names;
    }

    /** Like {@link #expand}, but a malformed list gives no names. */
    public static List<String> expandOrEmpty(String hostlist) {
        try {
            return expand(hostlist);
        } catch (BadInputException malformed) {
            return List.of();
        }
    }

    /** The comma-separated parts, each with its brackets intact. */
    public static List<String> terms(String hostlist) {
        List<String> terms = new ArrayList<>();
        boolean inBrackets = false;
        int start = 0;
        for (int i = 0; i <= hostlist.length(); i++) {
            char c = i < hostlist.length() ? hostlist.charAt(i) : ',';
            if (c == '[' || c == ']') {
                if (inBrackets == (c == '[')) {
                    throw invalid(hostlist, "its brackets do not pair up");
                }
                inBrackets = !inBrackets;
            } else if (!inBrackets && (c == ',' || Character.isWhitespace(c))) {
                if (i > start) {
                    terms.add(hostlist.substring(start, i));
                }
                start = i + 1;
            }
        }
        if (inBrackets) {
            throw invalid(hostlist, "a '[' is never closed");
        }
        return terms;
    }

    private static List<String> expandTerm(String term, int maxNames) {
        List<String> names = List.of("");
        int position = 0;
        while (position < term.length()) {
            int open = term.indexOf('[', position);
            int close = open < 0 ? term.length() : term.indexOf(']', open);
            String literal = term.substring(position, open < 0 ? term.length() : open);
            List<String> numbers =
                    open < 0 ? List.of("") : numbers(term, term.substring(open + 1, close), maxNames / names.size());
            int length =
                    names.get(0).length() + literal.length() + numbers.get(0).length();
            if (length > MAX_NAME_LENGTH
                    || (long) length * names.size() * numbers.size()
                            > (long) maxNames * AVERAGE_NAME_LENGTH + MAX_NAME_LENGTH) {
                throw invalid(
                        term,
                        length > MAX_NAME_LENGTH
                                ? "a name is longer than " + MAX_NAME_LENGTH + " characters"
                                : "it makes too many long names");
            }
            List<String> longer = new ArrayList<>(names.size() * numbers.size());
            for (String name : names) {
                for (String number : numbers) {
                    longer.add(name + literal + number);
                }
            }
            names = longer;
            position = close + 1;
        }
        if (names.size() > maxNames) {
            throw tooMany(term);
        }
        return names;
    }

    private static List<String> numbers(String term, String ranges, int maxNames) {
        List<String> numbers = new ArrayList<>();
        for (String range : ranges.split(",", -1)) {
            int dash = range.indexOf('-');
            String low = (dash < 0 ? range : range.substring(0, dash)).strip();
            long first = number(term, low);
            long last =
                    dash < 0 ? first : number(term, range.substring(dash + 1).strip());
            if (last < first) {
                throw invalid(term, "the range " + range + " runs backwards");
            }
            if (last - first + 1 > maxNames - numbers.size()) {
                throw tooMany(term);
            }
            for (long n = first; n <= last; n++) {
                numbers.add(padded(n, low.length()));
            }
        }
        return numbers;
    }

    private static long number(String term, String digits) {
        if (digits.isEmpty() || digits.length() > MAX_DIGITS || !Words.isDigits(digits)) {
            throw invalid(term, Words.quoted(digits) + " is not a number");
        }
        return Long.parseLong(digits);
    }

    /** The shortest hostlist for these names, sorted and without repeats. */
    public static String fold(Collection<String> names) {
        return foldInOrder(names.stream().distinct().sorted(NaturalOrder.NAMES).toList(), true);
    }

    /** Merges only adjacent names, so that expanding the result gives the same order. */
    public static String foldInOrder(List<String> names) {
        return foldInOrder(names, false);
    }

    private static String foldInOrder(List<String> names, boolean mergeNonAdjacent) {
        record PrefixGroup(String prefix, List<String> numbers) {}
        List<PrefixGroup> groups = new ArrayList<>();
        Map<String, PrefixGroup> open = new HashMap<>();
        for (String name : names) {
            int start = name.length();
            while (start > 0 && NaturalOrder.isDigit(name.charAt(start - 1))) {
                start--;
            }
            // Older Slurm accepts no text after a bracket, so only a trailing number is folded.
            if (start == name.length() || name.length() - start > MAX_DIGITS) {
                groups.add(new PrefixGroup(name, List.of()));
                if (!mergeNonAdjacent) {
                    open.clear();
                }
                continue;
            }
            String prefix = name.substring(0, start);
            PrefixGroup group = open.get(prefix);
            if (group == null) {
                group = new PrefixGroup(prefix, new ArrayList<>());
                groups.add(group);
                if (!mergeNonAdjacent) {
                    open.clear();
                }
                open.put(prefix, group);
            }
            group.numbers().add(name.substring(start));
        }
        return groups.stream().map(f -> f.prefix() + ranges(f.numbers())).collect(joining(","));
    }

    private static String ranges(List<String> numbers) {
        if (numbers.size() < 2) {
            return String.join("", numbers);
        }
        StringJoiner ranges = new StringJoiner(",", "[", "]");
        int first = 0;
        while (first < numbers.size()) {
            int width = numbers.get(first).length();
            int last = first;
            while (last + 1 < numbers.size()
                    && numbers.get(last + 1).equals(padded(Long.parseLong(numbers.get(last)) + 1, width))) {
                last++;
            }
            ranges.add(last == first ? numbers.get(first) : numbers.get(first) + "-" + numbers.get(last));
            first = last + 1;
        }
        return ranges.toString();
    }

    private static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static BadInputException tooMany(String term) {
        return invalid(term, "it names more than " + MAX_NAMES + " hosts");
    }

    private static BadInputException invalid(String text, String cause) {
        return new BadInputException(Words.quoted(text) + " is not a valid hostlist: " + cause + ".");
    }
}
