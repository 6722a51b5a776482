package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Finding;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that edits the configuration: on the cluster, in a local folder, or as a patch. */
abstract class ConfigCommand extends ChangeCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist, such as gpu[01-03].")
    private String hostlist = "";

    @Option(
            names = "--patch",
            description = "Change nothing: print a patch for 'git apply', and the rollout steps on standard error.")
    private boolean patch;

    @Option(
            names = "--wait",
            description = "If jobs hold the GPUs: drain the nodes, wait until the jobs have ended, then apply.")
    private boolean waits;

    private List<ConfigEdit> edits = List.of();

    abstract List<ConfigEdit> edits(List<String> nodes);

    Wish.FeatureTarget featureTarget() {
        return Wish.FeatureTarget.BOTH;
    }

    final List<String> nodes() {
        return nodes(hostlist);
    }

    @Override
    final Optional<Wish> wish(Session session) {
        return Optional.of(new Wish.Configure(edits, featureTarget(), waits));
    }

    @Override
    public Integer call() {
        edits = edits(nodes());
        if (!patch) {
            return super.call();
        }
        try (Session session = cli().open()) {
            Draft draft =
                    session.config(session.read(), false, Optional.empty()).draft(edits);
            cli().terminal.write(draft.patch());
            List<Finding> errors = ConfigCheck.run(draft.after(), draft.version()).stream()
                    .filter(Finding::isError)
                    .toList();
            errors.forEach(error -> err().println("error: " + Words.printable(error.sentence())));
            printSteps(draft, List.of());
            return errors.isEmpty() ? Cli.DONE : Cli.FAILED;
        }
    }
}
