package gresdeck.model.accounting;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of trackable resources by name, such as cpu or gres/gpu:a100. Memory is in MiB. */
public final class Tres {
    public static final String GPU = "gres/gpu";
    public static final String NODE = "node";

    private static final Pattern ITEM = Pattern.compile("([^=]+)=(\\d{1,15}(?:\\.\\d{1,6})?)([KMGTP]?)");

    private Tres() {}

    /** Reads a list such as cpu=2,mem=7.50G,gres/gpu=1. */
    public static Map<String, Long> parse(String text) {
        Map<String, Long> amounts = new LinkedHashMap<>();
        for (String item : Words.items(text)) {
            Matcher match = ITEM.matcher(item);
            if (!match.matches()) {
                throw new BadInputException(Words.quoted(item) + " is not a TRES with an amount.");
            }
            int unit = match.group(3).isEmpty()
                    ? 0
                    : " KMGTP".indexOf(match.group(3)) - (match.group(1).equals("mem") ? 2 : 0);
            amounts.put(match.group(1), Math.round(Double.parseDouble(match.group(2)) * Math.pow(1024, unit)));
        }
        return amounts;
    }

    /** Such as "4 h100 GPUs". */
    public static String describe(String name, long amount) {
        return switch (name) {
            case "mem" -> Words.memory(amount) + " of memory";
            case "cpu" -> Words.count(amount, "CPU");
            case NODE -> Words.count(amount, "node");
            case "billing" -> Words.count(amount, "billing unit");
            case GPU -> Words.count(amount, "GPU");
            default ->
                name.startsWith(GPU + ":")
                        ? Words.count(amount, Words.printable(name.substring(GPU.length() + 1)) + " GPU")
                        : amount + " " + Words.printable(name);
        };
    }
}
