package gresdeck.model.cluster;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A node's base state and flags, in the spelling of Slurm 21.08 and later. Unknown flags are kept. */
public record NodeState(String base, List<String> flags, NextState next) {
    public static final NodeState UNKNOWN = new NodeState("UNKNOWN", List.of());

    private static final Set<String> BASES = Set.of("UNKNOWN", "DOWN", "IDLE", "ALLOCATED", "MIXED", "FUTURE", "ERROR");
    private static final Set<String> FLAGS_THAT_REFUSE_JOBS =
            Set.of("DRAIN", "FAIL", "INVALID_REG", "MAINTENANCE", "NOT_RESPONDING", "POWERING_DOWN", "REBOOT_ISSUED");
    private static final Map<Character, String> MARKS = Map.of(
            '*',
            "NOT_RESPONDING",
            '~',
            "POWERED_DOWN",
            '#',
            "POWERING_UP",
            '%',
            "POWERING_DOWN",
            '!',
            "POWER_DOWN",
            '$',
            "MAINTENANCE",
            '@',
            "REBOOT_REQUESTED",
            '^',
            "REBOOT_ISSUED",
            '-',
            "PLANNED");
    private static final Map<String, List<String>> OLD_WORDS = Map.of(
            "DRAINED", List.of("IDLE", "DRAIN"),
            "DRAINING", List.of("ALLOCATED", "DRAIN"),
            "FAILING", List.of("ALLOCATED", "FAIL"),
            "MAINT", List.of("MAINTENANCE"),
            "POWER", List.of("POWERED_DOWN"),
            "REBOOT", List.of("REBOOT_REQUESTED"),
            "NO_RESPOND", List.of("NOT_RESPONDING"));

    public NodeState(String base, List<String> flags) {
        this(base, flags, NextState.NONE);
    }

    /** Reads {@code MIXED+DRAIN}, and the marks and words of 20.11 such as {@code DOWN*+DRAIN}. */
    public static NodeState parse(String text) {
        String base = null;
        Set<String> flags = new LinkedHashSet<>();
        for (String part : text.toUpperCase(Locale.ROOT).split("\\+")) {
            String word = part;
            while (!word.isEmpty() && MARKS.containsKey(word.charAt(word.length() - 1))) {
                flags.add(MARKS.get(word.charAt(word.length() - 1)));
                word = word.substring(0, word.length() - 1);
            }
            for (String meaning : OLD_WORDS.getOrDefault(word, List.of(word))) {
                if (base == null && BASES.contains(meaning)) {
                    base = meaning;
                } else if (!meaning.isEmpty()) {
                    flags.add(meaning);
                }
            }
        }
        // 20.11 prints a lone flag such as RESERVED or MAINT in place of IDLE.
        String implied = flags.isEmpty() ? "UNKNOWN" : flags.contains("COMPLETING") ? "MIXED" : "IDLE";
        return new NodeState(requireNonNullElse(base, implied), List.copyOf(flags));
    }

    public NodeState withNext(NextState newNext) {
        return new NodeState(base, flags, newNext);
    }

    public boolean has(NodeFlag flag) {
        return has(flag.name());
    }

    /** For a state that a config file names. */
    public boolean has(String word) {
        return base.equals(word) || flags.contains(word);
    }

    /** Also while it reboots, which Slurm shows as DOWN. */
    public boolean isDown() {
        return has(NodeFlag.DOWN);
    }

    public boolean isDrained() {
        return has(NodeFlag.DRAIN) || has(NodeFlag.FAIL);
    }

    /** Slurm has run the RebootProgram, and waits for slurmd to register again. */
    public boolean isRebooting() {
        return has(NodeFlag.REBOOT_ISSUED);
    }

    /** Slurm will reboot it once it is empty. Unless it is drained too, it takes jobs until then. */
    public boolean isRebootPending() {
        return has(NodeFlag.REBOOT_REQUESTED) && !isRebooting();
    }

    public boolean hasReboot() {
        return isRebooting() || isRebootPending();
    }

    /** Invalid, or down for another reason than a reboot. */
    public boolean needsRepair() {
        return has(NodeFlag.INVALID_REG) || (isDown() && !isRebooting());
    }

    /** Its state after the reboot: "in service", "drained" or "down". */
    public String afterReboot() {
        return switch (next) {
            case DOWN -> "down";
            case RESUME, UNDRAIN -> "in service";
            case NONE -> isDrained() ? "drained" : "in service";
        };
    }

    public boolean isBusy() {
        return has(NodeFlag.ALLOCATED) || has(NodeFlag.MIXED) || has(NodeFlag.COMPLETING);
    }

    public boolean isAsleep() {
        return has(NodeFlag.POWERED_DOWN) || has(NodeFlag.POWERING_DOWN);
    }

    /** Also true for a powered-down node, because Slurm boots it for a job. */
    public boolean takesJobs() {
        return (has(NodeFlag.IDLE) || has(NodeFlag.MIXED) || has(NodeFlag.ALLOCATED))
                && Collections.disjoint(flags, FLAGS_THAT_REFUSE_JOBS);
    }

    public List<String> words() {
        return Stream.concat(Stream.of(base), flags.stream()).toList();
    }

    /** The most important part of the state, in a word or two. */
    public String label() {
        if (hasReboot() && !needsRepair()) {
            return isRebooting() ? "rebooting" : "reboot pending";
        }
        return labelWithoutReboot();
    }

    public String labelWithoutReboot() {
        if (has(NodeFlag.INVALID_REG)) {
            return "invalid";
        }
        if (isDown()) {
            return "down";
        }
        if (isDrained()) {
            return isBusy() ? "draining" : "drained";
        }
        return Stream.of(
                        "POWERED_DOWN",
                        "POWERING_DOWN",
                        "POWERING_UP",
                        "NOT_RESPONDING",
                        "MAINTENANCE",
                        "RESERVED",
                        "COMPLETING",
                        base)
                .filter(this::has)
                .map(word -> Words.lower(word).replace('_', ' '))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String toString() {
        return String.join("+", words());
    }
}
