package gresdeck.model.cluster;

import gresdeck.model.text.CutOffException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads GRES lists in every spelling that Slurm has used for nodes, allocations and requests. */
public final class GresText {
    private static final String SUFFIXES = "KMGTP";

    private GresText() {}

    /** Reads {@code Gres=}, {@code GresUsed=} and a job's per-node {@code GRES=}. */
    public static List<GresItem> parse(String text) {
        List<GresItem> items = new ArrayList<>(2);
        for (String item : split(text)) {
            if (!item.equals("(null)") && !item.equals("N/A")) {
                items.add(item(item));
            }
        }
        return List.copyOf(items);
    }

    /** Reads the GPUs and shares of a request or TRES list: {@code gpu:2}, {@code gres:gpu:2}, {@code gres/gpu=2}. */
    public static List<GresItem> parseRequest(String text) {
        List<GresItem> items = new ArrayList<>(1);
        for (String entry : split(text)) {
            String bare = entry.startsWith("gres:") || entry.startsWith("gres/") ? entry.substring(5) : entry;
            if (bare.startsWith("gpu") || bare.startsWith("mps") || bare.startsWith("shard")) {
                GresItem item = item(bare.replace('=', ':'));
                if ((item.isGpu() || item.isShared()) && item.count() > 0) {
                    items.add(item);
                }
            }
        }
        return List.copyOf(items);
    }

    /** The GPUs in a TRES list, which counts a typed GPU both under its type and under plain {@code gres/gpu}. */
    public static long gpusInTres(String tres) {
        List<GresItem> items = parseRequest(tres);
        long untyped = GresItem.total(items, item -> item.isGpu() && item.type() == null);
        return untyped > 0 ? untyped : GresItem.total(items, GresItem::isGpu);
    }

    /** A count with an optional K, M, G, T or P; empty if the text is not one. */
    public static OptionalLong count(String text) {
        int power = text.isEmpty() ? 0 : SUFFIXES.indexOf(Character.toUpperCase(text.charAt(text.length() - 1))) + 1;
        String digits = power == 0 ? text : text.substring(0, text.length() - 1);
        if (digits.length() > 18 || !Words.isDigits(digits)) {
            return OptionalLong.empty();
        }
        long number = Long.parseLong(digits);
        return number > Long.MAX_VALUE >> (10 * power) ? OptionalLong.empty() : OptionalLong.of(number << (10 * power));
    }

    private static List<String> split(String text) {
        List<String> items = new ArrayList<>(2);
        int depth = 0;
        int start = 0;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : ',';
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
            if (c == ',' && depth == 0) {
                if (i > start) {
                    items.add(text.substring(start, i));
                }
                start = i + 1;
            }
        }
        if (depth != 0) {
            throw new CutOffException(
                    "The GRES list " + Words.quoted(text) + " is cut off: its brackets do not pair up.");
        }
        return items;
    }

    private static GresItem item(String text) {
        String plain = text.replace(":(null)", "").replace(":no_consume", "");
        int open = plain.indexOf('(');
        String detail = open < 0 ? "" : plain.substring(open + 1, Math.max(open + 1, plain.indexOf(')', open)));
        String[] fields = (open < 0 ? plain : plain.substring(0, open)).split(":", -1);
        OptionalLong written = fields.length > 1 ? count(fields[fields.length - 1]) : OptionalLong.empty();
        String type = fields.length > (written.isPresent() ? 2 : 1) ? fields[1] : null;
        if (detail.startsWith("IDX:")) {
            List<Integer> indices = Ranges.parseLeading(detail.substring(4));
            // Before 20.02 there was no count, so gpu:2080(IDX:0) names a type.
            if (fields.length == 2 && fields[0].equals("gpu") && written.orElse(0) >= 1000 && indices.size() < 100) {
                return new GresItem("gpu", fields[1], indices.size(), indices, List.of());
            }
            return new GresItem(fields[0], type, written.orElse(indices.size()), indices, List.of());
        }
        if (detail.startsWith("CNT:")) {
            return GresItem.of(
                    fields[0],
                    fields.length > 1 ? fields[1] : null,
                    count(detail.substring(4)).orElse(1));
        }
        return new GresItem(
                fields[0],
                type,
                written.orElse(1),
                null,
                shares(detail),
                detail.startsWith("S:") ? Ranges.parseLeading(detail.substring(2)) : List.of());
    }

    private static List<GresItem.Share> shares(String detail) {
        List<GresItem.Share> shares = new ArrayList<>(0);
        for (String pair : detail.split(",")) {
            int slash = pair.indexOf('/');
            if (slash > 0) {
                // 26.05 prints "-" as the used figure of a GPU that is held whole.
                shares.add(new GresItem.Share(
                        count(pair.substring(0, slash)).orElse(0),
                        count(pair.substring(slash + 1)).orElse(0)));
            }
        }
        return List.copyOf(shares);
    }
}
