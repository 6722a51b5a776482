package gresdeck.model.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** Lists of small numbers such as {@code 0,2-3}: GPU indices, cores, sockets. */
public final class Ranges {
    private static final int LIMIT = 65_536;

    private Ranges() {}

    /** The numbers in ascending order. */
    public static List<Integer> parse(String text) {
        BitSet numbers = new BitSet();
        for (String range : text.split(",")) {
            if (!addRange(range.strip(), numbers)) {
                throw new BadInputException(
                        Words.quoted(text) + " is not a list of numbers below " + LIMIT + ", such as 0,2-3.");
            }
        }
        return numbers.stream().boxed().toList();
    }

    /** Parses up to the first malformed part, because Slurm truncates long lists. */
    public static List<Integer> parseLeading(String text) {
        BitSet numbers = new BitSet();
        for (String range : text.split(",")) {
            if (!addRange(range, numbers)) {
                break;
            }
        }
        List<Integer> list = new ArrayList<>(numbers.cardinality());
        for (int n = numbers.nextSetBit(0); n >= 0; n = numbers.nextSetBit(n + 1)) {
            list.add(n);
        }
        return List.copyOf(list);
    }

    private static boolean addRange(String range, BitSet numbers) {
        int dash = range.indexOf('-');
        int first = parseOrMinusOne(dash < 0 ? range : range.substring(0, dash));
        int last = dash < 0 ? first : parseOrMinusOne(range.substring(dash + 1));
        if (first < 0 || last < first || last >= LIMIT) {
            return false;
        }
        numbers.set(first, last + 1);
        return true;
    }

    private static int parseOrMinusOne(String digits) {
        return digits.length() < 7 && Words.isDigits(digits) ? Integer.parseInt(digits) : -1;
    }

    public static String fold(Collection<Integer> numbers) {
        BitSet set = new BitSet();
        numbers.forEach(set::set);
        StringJoiner text = new StringJoiner(",");
        for (int first = set.nextSetBit(0); first >= 0; first = set.nextSetBit(set.nextClearBit(first))) {
            int last = set.nextClearBit(first) - 1;
            text.add(last == first ? Integer.toString(first) : first + "-" + last);
        }
        return text.toString();
    }
}
