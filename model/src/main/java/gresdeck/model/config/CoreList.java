package gresdeck.model.config;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What Slurm makes of a Cores value. It is lenient in surprising ways, which were found by booting nodes on 24.11.
 *
 * @param cores ascending; empty where the value names none
 * @param highest the highest number that Slurm compares with the node's size, also in a range that runs backwards
 * @param readable false where Slurm gives up on the value
 */
public record CoreList(List<Integer> cores, int highest, boolean readable) {
    private static final int LIMIT = 65_536;
    private static final Pattern STEPPED = Pattern.compile("(\\d+)-(\\d+):(\\d+)");
    private static final CoreList NONE = new CoreList(List.of(), -1, true);
    private static final CoreList UNREADABLE = new CoreList(List.of(), -1, false);

    public static CoreList parse(String text) {
        if (text.isEmpty() || text.startsWith(",")) {
            return NONE;
        }
        return text.contains(":") ? stepped(text) : listed(text);
    }

    /** A step must be the whole value, and its range leaves out the last number. */
    private static CoreList stepped(String text) {
        Matcher range = STEPPED.matcher(text);
        if (!range.matches()) {
            return UNREADABLE;
        }
        int first = number(range.group(1));
        int end = number(range.group(2));
        int step = number(range.group(3));
        if (step == 0 || end < first) {
            return UNREADABLE;
        }
        List<Integer> cores = IntStream.iterate(first, core -> core < end, core -> core + step)
                .boxed()
                .toList();
        return new CoreList(cores, end - 1, true);
    }

    /** Only digits, dashes and commas count, and a missing number is 0. So "8-15," includes core 0. */
    private static CoreList listed(String text) {
        BitSet cores = new BitSet();
        int highest = -1;
        for (String entry : text.replaceAll("[^\\d,-]", "").split(",", -1)) {
            String[] ends = entry.split("-", -1);
            int first = number(ends[Math.max(0, ends.length - 2)]);
            int last = number(ends[ends.length - 1]);
            highest = Math.max(highest, Math.max(first, last));
            if (first <= last && last < LIMIT) {
                cores.set(first, last + 1);
            }
        }
        return new CoreList(cores.stream().boxed().toList(), highest, true);
    }

    private static int number(String digits) {
        return digits.chars().reduce(0, (number, digit) -> Math.min(LIMIT, number * 10 + digit - '0'));
    }
}
