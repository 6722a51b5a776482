package gresdeck.model.gpu;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** How many processes an NVIDIA card admits. */
public enum ComputeMode {
    DEFAULT("Default"),
    EXCLUSIVE_PROCESS("Exclusive Process"),
    PROHIBITED("Prohibited");

    public static final String SETTING_ID = "compute-mode";
    public static final String WHY_NO_EXCLUSIVE_THREAD =
            "Exclusive Thread no longer exists: NVIDIA has removed it from the driver. Use Exclusive"
                    + " Process, which admits one process with any number of threads.";

    private final String label;

    ComputeMode(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** Takes nvidia-smi's spellings and the command line's. */
    public static Optional<ComputeMode> named(String text) {
        String name = text.strip().toUpperCase(Locale.ROOT).replaceAll("[- ]", "_");
        return Stream.of(values()).filter(mode -> mode.name().equals(name)).findFirst();
    }

    public static ComputeMode require(String text) {
        if (text.matches("(?i)exclusive[-_ ]?thread")) {
            throw new BadInputException(WHY_NO_EXCLUSIVE_THREAD);
        }
        return named(text)
                .orElseThrow(() -> new BadInputException("There is no compute mode " + Words.quoted(text)
                        + ". There are: default, exclusive-process and prohibited."));
    }
}
