package gresdeck.app.cli;

import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.BadInputException;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What to do about GPUs that are in use. */
final class BusyOptions {
    @Option(
            names = {"--override", "--force"},
            description = "Also change GPUs that a job holds or a process uses.")
    private boolean override;

    @Option(names = "--skip-busy", description = "Leave such GPUs out.")
    private boolean skip;

    BusyGpus busy() {
        return remedy().flatMap(BusyGpus::of).orElse(BusyGpus.BLOCK);
    }

    Optional<Remedy> remedy() {
        if (override && skip) {
            throw new BadInputException("Give only one of --override and --skip-busy.");
        }
        return override
                ? Optional.of(Remedy.OVERRIDE)
                : Optional.of(Remedy.SKIP_BUSY).filter(remedy -> skip);
    }
}
