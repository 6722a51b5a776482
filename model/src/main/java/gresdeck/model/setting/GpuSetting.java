package gresdeck.model.setting;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import java.util.List;
import java.util.Optional;

/**
 * One value of a card that nvidia-smi reads and sets. Scans, tables, drift, reapply, undo and boot units work for every
 * setting in {@link GpuSettings}. A value is text in one canonical spelling, which is the one that is stored.
 */
public interface GpuSetting {
    /** Stands for the value that the card itself names as its default. */
    String CARD_DEFAULT = "default";

    String id();

    String label();

    /** Where {@code nvidia-smi -q -x} has it, below a card's element. Drivers differ, and the first path with a value counts. */
    List<String> xmlPaths();

    /** Its field for {@code nvidia-smi --query-gpu}. */
    String queryField();

    /** The value for what nvidia-smi or a stored file says. Empty for "N/A" and the like. */
    Optional<String> parse(String text);

    String describe(String value);

    /** What an admin may type, such as "'on' or 'off'". */
    String hint();

    /** The title of a change to this value. */
    default String action(String value) {
        return "Set " + describe(value);
    }

    /** Whether a reboot leads to this value. */
    boolean isDefault(String value);

    /** What follows {@code nvidia-smi -i UUID} to set it. */
    List<String> arguments(String value);

    Optional<String> blocker(Card card, String value);

    Optional<String> warning(Node node, String value);

    /** Empty unless the setting has a {@link #CARD_DEFAULT}, and the card names it. */
    default Optional<String> defaultOf(Card card) {
        return Optional.empty();
    }

    default String resolve(Card card, String value) {
        return value.equals(CARD_DEFAULT) ? defaultOf(card).orElse(value) : value;
    }

    /** Why the card can never take the value. */
    default Optional<String> outOfRange(Card card, String value) {
        return Optional.empty();
    }

    default boolean disturbsJobs() {
        return true;
    }

    /** Whether a card in MIG mode has it too, for all of its instances together. */
    default boolean appliesInMigMode() {
        return true;
    }
}
