package gresdeck.app.cli;

import static java.util.stream.Collectors.toMap;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "share",
        description =
                "Let jobs share GPUs through MPS, shards or MIG: the config, the job scripts and the cards in one plan.")
final class ShareCommand extends RolloutCommand {
    enum Way {
        OFF,
        SHARD,
        MPS,
        MIG
    }

    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(
            index = "1",
            paramLabel = "mps|shard|mig|off",
            description = "off ends MPS and shards. 'mig off' ends MIG.")
    private Way way = Way.OFF;

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "COUNT|PROFILES",
            description =
                    "The shares of each GPU (default: 100 for MPS, 4 shards), or MIG profiles such as 3g.40gb,3g.40gb.")
    private String amount = "";

    @Option(names = "--all-sharing", description = "Let MPS use all of a node's GPUs at once.")
    private boolean everyGpu;

    @Override
    Optional<ChangeRequest> request(Session session) {
        List<String> nodes = nodes(hostlist).stream().distinct().toList();
        if (way == Way.MIG) {
            if (amount.isEmpty()) {
                throw new BadInputException("Name the MIG profiles, such as 3g.40gb,3g.40gb, or off.");
            }
            return Optional.of(new MigRequest(
                    nodes.stream()
                            .collect(toMap(
                                    node -> node,
                                    node -> List.<Integer>of(),
                                    (first, again) -> first,
                                    LinkedHashMap::new)),
                    amount.equalsIgnoreCase("off") ? List.of() : Words.items(amount)));
        }
        return configure(ConfigRequest.sharing(
                ConfigEdit.Share.typed(nodes, ConfigEdit.Sharing.valueOf(way.name()), amount, everyGpu)));
    }
}
