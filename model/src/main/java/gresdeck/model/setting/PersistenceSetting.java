package gresdeck.model.setting;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether the driver stays loaded while no process uses the card. */
record PersistenceSetting() implements GpuSetting {
    private static final Map<String, String> SPELLINGS =
            Map.of("on", "on", "enabled", "on", "off", "off", "disabled", "off");

    @Override
    public String id() {
        return GpuSettings.PERSISTENCE;
    }

    @Override
    public String label() {
        return "Persistence mode";
    }

    @Override
    public List<String> xmlPaths() {
        return List.of("persistence_mode");
    }

    @Override
    public String queryField() {
        return "persistence_mode";
    }

    @Override
    public Optional<String> parse(String text) {
        return Optional.ofNullable(SPELLINGS.get(Words.lower(text.strip())));
    }

    @Override
    public String describe(String value) {
        return value;
    }

    @Override
    public boolean isDefault(String value) {
        return value.equals("off");
    }

    @Override
    public List<String> arguments(String value) {
        return List.of("-pm", isDefault(value) ? "0" : "1");
    }

    @Override
    public Optional<String> blocker(Card card, String value) {
        return Optional.empty();
    }

    @Override
    public Optional<String> warning(Node node, String value) {
        return Optional.of("an idle card then forgets its compute mode, its power limit and its volatile error counts.")
                .filter(text -> isDefault(value));
    }

    @Override
    public boolean disturbsJobs() {
        return false;
    }

    @Override
    public String hint() {
        return "'on' or 'off'";
    }

    @Override
    public String action(String value) {
        return "Set persistence mode " + describe(value);
    }
}
