package gresdeck.model.gpu;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What identifies a card beside its UUID, and what it reports of its health. A text is empty where it does not say.
 *
 * @param unclear a sentence for each value of its health that was not understood
 */
public record Vitals(
        String serial,
        String vbios,
        String driver,
        String recoveryAction,
        Map<Vital, Long> values,
        Fabric fabric,
        List<String> unclear) {
    public static final Vitals UNKNOWN = new Vitals("", "", "", "", Map.of());

    private static final Pattern COUNT = Pattern.compile("(\\d{1,15})x?");
    private static final Map<String, Long> FLAGS = Map.of("yes", 1L, "active", 1L, "no", 0L, "not active", 0L);
    private static final Pattern NO_VALUE =
            Pattern.compile("(?i)\\[?(|N/A|not supported|.*deprecated.*|insufficient permissions)]?");
    private static final Map<Vital, Long> THROTTLE_BITS = Map.of(
            Vital.HARDWARE_SLOWDOWN,
            0x8L,
            Vital.THERMAL_SLOWDOWN,
            0x20L,
            Vital.HARDWARE_THERMAL_SLOWDOWN,
            0x40L,
            Vital.POWER_BRAKE,
            0x80L);

    /** Stored records may lack the last two. */
    public Vitals {
        fabric = requireNonNullElse(fabric, Fabric.UNREPORTED);
        unclear = requireNonNullElse(unclear, List.of());
    }

    public Vitals(String serial, String vbios, String driver, String recoveryAction, Map<Vital, Long> values) {
        this(serial, vbios, driver, recoveryAction, values, Fabric.UNREPORTED, List.of());
    }

    /** From nvidia-smi's values by their paths, such as remapped_rows/pending. */
    public static Vitals of(Map<String, String> byPath) {
        Map<Vital, Long> values = new EnumMap<>(Vital.class);
        List<String> unclear = new ArrayList<>();
        new TreeMap<>(byPath).forEach((path, text) -> {
            if (Words.lower(text).contains("gpu requires reset")) {
                values.put(Vital.RESET_REQUIRED, 1L);
            } else if (path.matches("clocks_(event|throttle)_reasons/active") && text.matches("0x0*\\p{XDigit}{1,8}")) {
                THROTTLE_BITS.forEach(
                        (vital, bit) -> values.merge(vital, (long) Long.signum(Long.decode(text) & bit), Math::max));
            } else if (!isNoValue(text)) {
                Vital.at(path)
                        .ifPresent(vital -> number(text)
                                .ifPresentOrElse(
                                        value -> values.merge(vital, value, vital.isFlag() ? Math::max : Long::sum),
                                        () -> unclear.add(
                                                Words.quoted(vital.label) + " reads " + Words.quoted(text) + ".")));
            }
        });
        UnaryOperator<String> text = path -> Words.printable(byPath.getOrDefault(path, ""))
                .replaceFirst(
                        "(?i)^(\\[.*|N/A|0+|.*(permission|deprecated|is lost|unknown error|not supported|requires reset).*)$",
                        "");
        Fabric fabric = new Fabric(
                byPath.getOrDefault("fabric/state", ""),
                byPath.getOrDefault("fabric/status", ""),
                byPath.getOrDefault("fabric/health/summary", ""),
                Fabric.domainOf(
                        byPath.getOrDefault("fabric/clusterUuid", ""), byPath.getOrDefault("fabric/cliqueId", "")));
        if (fabric.applies() && !fabric.isDown() && isNoValue(fabric.status())) {
            unclear.add("The fabric's status is not given.");
        }
        return new Vitals(
                text.apply(byPath.containsKey("serial") ? "serial" : "serial_number"),
                text.apply("vbios_version"),
                text.apply("driver_version"),
                text.apply("gpu_recovery_action"),
                values,
                fabric,
                unclear.stream().distinct().toList());
    }

    /** Whether the card says that it has no such value. */
    static boolean isNoValue(String text) {
        return NO_VALUE.matcher(text).matches();
    }

    private static Optional<Long> number(String text) {
        Matcher count = COUNT.matcher(text);
        return Optional.ofNullable(count.matches() ? Long.valueOf(count.group(1)) : FLAGS.get(Words.lower(text)));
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
        return new Vitals(serial, vbios, driver, recoveryAction, all, fabric, unclear);
    }

    public Vitals withUnclear(List<String> more) {
        return new Vitals(
                serial,
                vbios,
                driver,
                recoveryAction,
                values,
                fabric,
                Stream.concat(unclear.stream(), more.stream()).distinct().toList());
    }
}
