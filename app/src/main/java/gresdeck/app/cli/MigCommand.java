package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "mig", description = "Drain, repartition cards, roll out the matching config, verify and return.")
final class MigCommand extends ChangeCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(
            index = "1",
            paramLabel = "PROFILES",
            description = "The instances of each card, such as 3g.40gb,2g.20gb,1g.10gb, or 'off'.")
    private String profiles = "";

    @Option(names = "--gpus", paramLabel = "IDX,...", description = "Any IDX of each card to change. Default: all.")
    private @Nullable String gpus;

    @Option(
            names = "--wait",
            description = "Stay while jobs still run. Otherwise the window or 'finish --wait' goes on.")
    private boolean waits;

    @Override
    boolean waits() {
        return waits;
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        if (Words.items(profiles).isEmpty()) {
            throw new BadInputException("Name the profiles, or 'off'.");
        }
        Map<String, List<Integer>> chosen = new LinkedHashMap<>();
        nodes(hostlist).forEach(node -> chosen.put(node, gpus == null ? List.of() : Ranges.parse(gpus)));
        return Optional.of(
                new MigRequest(chosen, profiles.equalsIgnoreCase("off") ? List.of() : Words.items(profiles)));
    }
}
