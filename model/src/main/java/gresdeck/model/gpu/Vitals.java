package gresdeck.model.gpu;

import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What identifies a card beside its UUID, and what it reports of its health. A text is empty where it does not say. */
public record Vitals(String serial, String vbios, String driver, String recoveryAction, Map<Vital, Long> values) {
    public static final Vitals UNKNOWN = new Vitals("", "", "", "", Map.of());

    private static final Pattern COUNT = Pattern.compile("(\\d{1,15})x?");
    private static final Map<String, Long> FLAGS = Map.of("Yes", 1L, "Active", 1L, "No", 0L, "Not Active", 0L);

    /** From nvidia-smi's values by their paths, such as remapped_rows/pending. */
    public static Vitals of(Map<String, String> byPath) {
        Map<Vital, Long> values = new EnumMap<>(Vital.class);
        byPath.forEach((path, text) -> number(text)
                .ifPresent(value -> Vital.at(path).ifPresent(vital -> values.merge(vital, value, Long::sum))));
        UnaryOperator<String> text = path -> Words.printable(byPath.getOrDefault(path, ""))
                .replaceFirst(
                        "(?i)^(\\[.*|N/A|0+|.*(permission|deprecated|is lost|unknown error|not supported).*)$", "");
        return new Vitals(
                text.apply(byPath.containsKey("serial") ? "serial" : "serial_number"),
                text.apply("vbios_version"),
                text.apply("driver_version"),
                text.apply("gpu_recovery_action"),
                values);
    }

    private static Optional<Long> number(String text) {
        Matcher count = COUNT.matcher(text);
        return Optional.ofNullable(count.matches() ? Long.valueOf(count.group(1)) : FLAGS.get(text));
    }

    public Optional<Long> get(Vital vital) {
        return Optional.ofNullable(values.get(vital));
    }

    public boolean isSet(Vital vital) {
        return values.getOrDefault(vital, 0L) > 0;
    }

    public Vitals with(Map<Vital, Long> more) {
        Map<Vital, Long> all = new EnumMap<>(Vital.class);
        all.putAll(values);
        all.putAll(more);
        return new Vitals(serial, vbios, driver, recoveryAction, all);
    }
}
