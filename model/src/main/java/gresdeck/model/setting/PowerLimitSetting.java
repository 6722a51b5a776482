package gresdeck.model.setting;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardFact;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A card's power limit in watts. */
record PowerLimitSetting() implements GpuSetting {
    private static final Pattern WATTS = Pattern.compile("(?i)(\\d{1,6}(?:\\.\\d{1,2})?) ?W?");

    @Override
    public String id() {
        return GpuSettings.POWER_LIMIT;
    }

    @Override
    public String label() {
        return "Power limit";
    }

    /** The enforced limit can be lower than the requested one, which is the setting. */
    @Override
    public List<String> xmlPaths() {
        return List.of(
                "gpu_power_readings/requested_power_limit",
                "gpu_power_readings/current_power_limit",
                "power_readings/power_limit");
    }

    @Override
    public String queryField() {
        return "power.limit";
    }

    @Override
    public Optional<String> parse(String text) {
        Matcher watts = WATTS.matcher(text.strip());
        return watts.matches()
                ? Optional.of(
                        new BigDecimal(watts.group(1)).stripTrailingZeros().toPlainString())
                : Optional.of(CARD_DEFAULT).filter(text.strip()::equalsIgnoreCase);
    }

    @Override
    public String describe(String value) {
        return isDefault(value) ? "the card's default" : value + " W";
    }

    @Override
    public boolean isDefault(String value) {
        return value.equals(CARD_DEFAULT);
    }

    @Override
    public List<String> arguments(String value) {
        return List.of("-pl", value);
    }

    @Override
    public Optional<String> defaultOf(Card card) {
        return card.fact(CardFact.DEFAULT_POWER_LIMIT).flatMap(this::parse);
    }

    @Override
    public Optional<String> outOfRange(Card card, String value) {
        if (isDefault(value)) {
            return Optional.of("the card does not report its default power limit. Give the watts.");
        }
        double watts = Double.parseDouble(value);
        String least = card.fact(CardFact.MIN_POWER_LIMIT).flatMap(this::parse).orElse("1");
        Optional<String> most = card.fact(CardFact.MAX_POWER_LIMIT).flatMap(this::parse);
        return Optional.of(describe(value) + " is out of range. The card takes "
                        + most.map(limit -> least + " to " + limit).orElse("at least " + least) + " W.")
                .filter(text -> watts < Double.parseDouble(least)
                        || watts > most.map(Double::parseDouble).orElse(watts));
    }

    @Override
    public Optional<String> blocker(Card card, String value) {
        return Optional.of("persistence mode is off, so the card would forget the limit as soon as nvidia-smi"
                        + " exits. Turn persistence mode on first.")
                .filter(text -> card.persistenceOff() && !defaultOf(card).equals(Optional.of(value)));
    }

    @Override
    public Optional<String> warning(Node node, String value) {
        return Optional.empty();
    }

    @Override
    public String hint() {
        return "watts, such as 300, or 'default'";
    }

    @Override
    public String action(String value) {
        return "Set the power limit to " + describe(value);
    }
}
