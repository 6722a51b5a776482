package gresdeck.model.setting;

import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import java.util.List;
import java.util.Optional;

/** How many processes a card admits. */
record ComputeModeSetting() implements GpuSetting {
    @Override
    public String id() {
        return ComputeMode.SETTING_ID;
    }

    @Override
    public String label() {
        return "Compute mode";
    }

    @Override
    public List<String> xmlPaths() {
        return List.of("compute_mode");
    }

    @Override
    public String queryField() {
        return "compute_mode";
    }

    @Override
    public Optional<String> parse(String text) {
        return ComputeMode.named(text).map(ComputeMode::name);
    }

    @Override
    public String describe(String value) {
        return ComputeMode.valueOf(value).label();
    }

    @Override
    public boolean isDefault(String value) {
        return ComputeMode.valueOf(value) == ComputeMode.DEFAULT;
    }

    @Override
    public List<String> arguments(String value) {
        return List.of("-c", value);
    }

    @Override
    public Optional<String> blocker(Card card, String value) {
        return Optional.of("persistence mode is off, so the card would forget the mode as soon as nvidia-smi"
                        + " exits. Turn persistence mode on first.")
                .filter(text -> card.persistenceOff() && !isDefault(value));
    }

    @Override
    public Optional<String> warning(Node node, String value) {
        return switch (ComputeMode.valueOf(value)) {
            case DEFAULT -> Optional.empty();
            case PROHIBITED ->
                Optional.of("Slurm does not know about Prohibited, and will go on giving the card to"
                                + " jobs, which then fail. Drain the node too.")
                        .filter(text -> node.state().takesJobs());
            case EXCLUSIVE_PROCESS ->
                node.gres()
                        .sharing()
                        .filter("shard"::equals)
                        .map(shard -> "Exclusive Process breaks shards: only the first job on the card can use it.");
        };
    }

    @Override
    public boolean appliesInMigMode() {
        return false;
    }

    @Override
    public String hint() {
        return "default, exclusive-process or prohibited";
    }
}
