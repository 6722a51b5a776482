package gresdeck.connectors.store;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Procedure;
import gresdeck.model.plan.Step;
import gresdeck.model.setting.GpuGoal;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.jsontype.NamedType;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.StdConverter;

/** How the model's types are named and spelled in stored JSON. */
final class StoredTypes {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "@type")
    private interface Named {}

    private enum ProgressNames {
        @JsonProperty("WAITING")
        NOT_RUN
    }

    private enum GoalKind {
        COMPUTE_MODE,
        SETTING,
        MPS_START,
        MPS_SET,
        MPS_STOP,
        MPS_EXACT
    }

    /** Format 1 had only compute modes and MPS, and gave a compute mode in {@code mode}. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Goal(
            GoalKind kind,
            @Nullable ComputeMode mode,
            MpsSettings mps,
            boolean perNode,
            @Nullable String setting,
            @Nullable String value) {}

    private static final class ToGoal extends StdConverter<GpuGoal, Goal> {
        @Override
        public Goal convert(GpuGoal goal) {
            if (goal instanceof GpuGoal.Mps mps) {
                return new Goal(GoalKind.valueOf("MPS_" + mps.verb()), null, mps.settings(), mps.perNode(), null, null);
            }
            String value = goal instanceof GpuGoal.Mig mig ? mig.layout().text() : ((GpuGoal.Value) goal).value();
            return new Goal(GoalKind.SETTING, null, MpsSettings.UNSET, false, goal.setting(), value);
        }
    }

    private static final class FromGoal extends StdConverter<Goal, GpuGoal> {
        @Override
        public GpuGoal convert(Goal goal) {
            return switch (goal.kind()) {
                case COMPUTE_MODE -> GpuGoal.of(requireNonNull(goal.mode(), "a compute mode is missing"));
                case SETTING ->
                    GpuGoal.MIG.equals(goal.setting())
                            ? new GpuGoal.Mig(MigLayout.parse(String.valueOf(goal.value())))
                            : new GpuGoal.Value(String.valueOf(goal.setting()), String.valueOf(goal.value()));
                default ->
                    new GpuGoal.Mps(
                            GpuGoal.Mps.Verb.valueOf(goal.kind().name().substring("MPS_".length())),
                            goal.mps(),
                            goal.perNode());
            };
        }
    }

    private static final class KindById extends StdConverter<String, ChangeKind> {
        @Override
        public ChangeKind convert(String id) {
            return Catalog.CHANGE_KINDS.stream()
                    .filter(kind -> kind.id().equals(id))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("its kind of change is unknown"));
        }
    }

    @JsonSerialize(converter = ToGoal.class)
    @JsonDeserialize(converter = FromGoal.class)
    private interface AsGoal {}

    @JsonDeserialize(converter = KindById.class)
    private interface AsId {
        @JsonValue
        String id();
    }

    private StoredTypes() {}

    static SimpleModule module() {
        SimpleModule module = new SimpleModule();
        Stream.of(Step.class, ChangeRequest.class, Procedure.class, ConfigEdit.class)
                .forEach(type -> module.setMixInAnnotation(type, Named.class));
        Catalog.CHANGE_KINDS.forEach(
                kind -> kind.storedTypes().forEach((name, type) -> module.registerSubtypes(new NamedType(type, name))));
        return module.setMixInAnnotation(JournalEntry.Progress.class, ProgressNames.class)
                .setMixInAnnotation(GpuGoal.class, AsGoal.class)
                .setMixInAnnotation(ChangeKind.class, AsId.class);
    }
}
