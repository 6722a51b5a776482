package gresdeck.model.setting;

import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import org.jspecify.annotations.Nullable;

/** What some GPUs should be set to. */
public sealed interface GpuGoal {
    String MPS = "mps";
    String MIG = "mig";

    /** The id of a {@link GpuSetting}, {@link #MPS} or {@link #MIG}. A goal replaces earlier ones with the same id. */
    String setting();

    /** The value in words. */
    String describe();

    String action();

    /** Whether it only takes an earlier goal back, and so is not saved itself. */
    boolean onlyRemoves();

    static Value of(ComputeMode mode) {
        return new Value(ComputeMode.SETTING_ID, mode.name());
    }

    /** From what an admin has typed. */
    static Value typed(String setting, String text) {
        GpuSetting definition = GpuSettings.withId(setting);
        return new Value(
                setting,
                definition
                        .parse(text)
                        .orElseThrow(() -> new BadInputException(Words.quoted(text) + " is not a "
                                + Words.lower(definition.label()) + ". Give " + definition.hint() + ".")));
    }

    /** The value is checked, since it may come from a stored file and goes into a command. */
    record Value(String setting, String value) implements GpuGoal {
        public Value {
            value = GpuSettings.withId(setting)
                    .parse(value)
                    .orElseThrow(() -> new IllegalArgumentException("a GPU setting has a bad value"));
        }

        public GpuSetting definition() {
            return GpuSettings.withId(setting);
        }

        public boolean isDefault() {
            return definition().isDefault(value);
        }

        @Override
        public String describe() {
            return definition().describe(value);
        }

        @Override
        public String action() {
            return definition().action(value);
        }

        @Override
        public boolean onlyRemoves() {
            return value.equals(GpuSetting.CARD_DEFAULT);
        }
    }

    record Mig(MigLayout layout) implements GpuGoal {
        @Override
        public String setting() {
            return MIG;
        }

        @Override
        public String describe() {
            return layout.describe();
        }

        @Override
        public String action() {
            return "Set " + describe();
        }

        @Override
        public boolean onlyRemoves() {
            return layout.isOff();
        }
    }

    /** With {@code perNode}, one daemon serves all of a node's chosen GPUs, instead of one each. */
    record Mps(Verb verb, MpsSettings settings, boolean perNode) implements GpuGoal {
        /** EXACT holds all settings of a daemon, as they were read or saved. The others hold only what the admin gave. */
        public enum Verb {
            START,
            SET,
            STOP,
            EXACT
        }

        public Mps {
            if (verb == Verb.SET && settings.equals(MpsSettings.UNSET)) {
                throw new BadInputException("Name a thread percentage or a memory limit to set.");
            }
        }

        /** Exactly this daemon, or no daemon if it is null. */
        public static Mps exactly(@Nullable MpsSettings settings) {
            return settings == null
                    ? new Mps(Verb.STOP, MpsSettings.UNSET, false)
                    : new Mps(Verb.EXACT, settings, true);
        }

        @Override
        public String setting() {
            return MPS;
        }

        @Override
        public String describe() {
            return settings.describe();
        }

        @Override
        public String action() {
            return switch (verb) {
                case START, EXACT -> "Start MPS";
                case SET -> "Change MPS";
                case STOP -> "Stop MPS";
            };
        }

        @Override
        public boolean onlyRemoves() {
            return verb == Verb.STOP;
        }
    }
}
