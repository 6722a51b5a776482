package gresdeck.app.cli;

import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import picocli.CommandLine.Option;

/** What to do about GPUs that are in use. */
final class BusyOptions {
    @Option(
            names = {"--override", "--force"},
            description = "Also change GPUs that a job holds or a process uses.")
    private boolean override;

    @Option(names = "--skip-busy", description = "Leave such GPUs out.")
    private boolean skip;

    Wish.SetGpus.Busy busy() {
        if (override && skip) {
            throw new BadInputException("Give only one of --override and --skip-busy.");
        }
        return override ? Wish.SetGpus.Busy.OVERRIDE : skip ? Wish.SetGpus.Busy.SKIP : Wish.SetGpus.Busy.BLOCK;
    }
}
