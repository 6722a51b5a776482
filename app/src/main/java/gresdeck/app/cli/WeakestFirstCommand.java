package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.policy.WeakestFirst;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "weakest-first",
        description = "Set node Weights and the order of Gres=, so that untyped requests get the weakest free GPU.")
final class WeakestFirstCommand extends EditingCommand {
    @Parameters(paramLabel = "TYPE,TYPE,...", description = "The weakest first. Types that are left out come last.")
    private String types = "";

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(configure(
                List.of(WeakestFirst.edit(
                        session.config()
                                .report(session.reader().read(), false, Optional.empty())
                                .files(),
                        Words.items(types))),
                ConfigRequest.FeatureTarget.BOTH));
    }
}
