package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.config.ManualRollout;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A command that may edit the config. The edit can wait for jobs or be printed as a patch. */
abstract class EditingCommand extends ChangeCommand {
    @Option(
            names = "--patch",
            description = "Change nothing: print a patch for 'git apply', and the rollout steps on standard error.")
    private boolean patch;

    @Option(
            names = "--wait",
            description =
                    "If jobs are in the way: drain the nodes, wait until the jobs have ended, then apply. Where your own tool deploys, also wait for that.")
    private boolean waits;

    @Override
    final boolean waits() {
        return waits;
    }

    /** Whether GPUs may escape the limits on their old type. */
    boolean overrides() {
        return false;
    }

    final boolean printsPatch() {
        return patch;
    }

    final ChangeRequest configure(List<ConfigEdit> edits, ConfigRequest.FeatureTarget features) {
        return new ConfigRequest(edits, features, waits, overrides());
    }

    final Optional<ChangeRequest> configure(List<ConfigEdit> edits) {
        return Optional.of(configure(edits, ConfigRequest.FeatureTarget.BOTH));
    }

    @Override
    public Integer call() {
        if (!patch) {
            return super.call();
        }
        try (Session session = cli().open()) {
            if (!(request(session).orElse(null) instanceof ConfigRequest request)) {
                throw new BadInputException("That is no edit of the config files, so there is no patch.");
            }
            Cluster cluster = session.reader().read();
            Draft draft = session.config()
                    .draft(cluster, session.config().report(cluster, false, Optional.empty()), request.edits());
            cli().terminal.write(draft.patch());
            List<String> errors = Stream.concat(
                            ConfigCheck.run(draft.after(), draft.version()).stream()
                                    .filter(Finding::isError)
                                    .map(Finding::sentence),
                            Stream.concat(
                                    draft.unconfinedRanking().stream(),
                                    ManualRollout.endedJobs(cluster, draft).stream()))
                    .toList();
            errors.forEach(error -> err().println("error: " + Words.printable(error)));
            printSteps(cluster, draft, List.of());
            return errors.isEmpty() ? Cli.DONE : Cli.FAILED;
        }
    }
}
