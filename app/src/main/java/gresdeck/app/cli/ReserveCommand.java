package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.reservation.Audience;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reserve",
        description = "Create, change or delete a reservation: for maintenance, or for users or accounts.")
final class ReserveCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", arity = "0..1", description = "A hostlist.")
    private String hostlist = "";

    @Option(
            names = "--name",
            required = true,
            paramLabel = "NAME",
            description = "Required. One that exists is changed.")
    private String name = "";

    @Option(names = "--start", paramLabel = "TIME", description = "2026-03-01T08:00, now, or now+2h.")
    private String start = "";

    @Option(names = "--duration", paramLabel = "SPAN", description = "Such as 90m, 4h or 1-12:00:00.")
    private String duration = "";

    @Option(
            names = {"--users", "--user"},
            paramLabel = "A,B",
            description = "Who may use it. Without users and accounts, it is for maintenance.")
    private String users = "";

    @Option(
            names = {"--accounts", "--account"},
            paramLabel = "A,B",
            description = "The accounts that may use it.")
    private String accounts = "";

    @Option(names = "--delete", description = "Delete the reservation.")
    private boolean deletes;

    @Override
    Optional<ChangeRequest> request(Session session) {
        if (!deletes && (hostlist.isEmpty() || start.isEmpty() || duration.isEmpty())) {
            throw new BadInputException("Give NODES, --start and --duration, or --delete.");
        }
        if (deletes && !hostlist.isEmpty()) {
            throw new BadInputException(
                    "--delete removes the whole reservation, so it takes no NODES. To change its nodes, give them with --start and --duration.");
        }
        return Optional.of(
                deletes
                        ? ReservationRequest.deleting(name)
                        : ReservationRequest.of(
                                name,
                                nodes(hostlist),
                                start,
                                duration,
                                Audience.parse(users, accounts),
                                cli().services.clock().instant()));
    }
}
