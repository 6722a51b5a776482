package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** A command that only edits the config. With a local checkout it writes there, and under --wait goes on to roll that out. */
abstract class RolloutCommand extends EditingCommand {
    @Option(names = "--override", description = "Go on although GPUs would escape the limits on their old type.")
    private boolean overrides;

    @Override
    final boolean overrides() {
        return overrides;
    }

    @Override
    final Optional<ChangeRequest> next(Session session, ChangeRequest done) {
        boolean wroteCheckout = session.config().deployer() == Facts.Deployer.SITE_FROM_CHECKOUT
                && done instanceof ConfigRequest edited
                && edited.features() == ConfigRequest.FeatureTarget.BOTH
                && !edited.adopts();
        return waits() && wroteCheckout
                ? configure(session.config()
                        .editsFor(
                                session.reader().read(),
                                Path.of(session.profile().site().configFolder())))
                : Optional.empty();
    }
}
