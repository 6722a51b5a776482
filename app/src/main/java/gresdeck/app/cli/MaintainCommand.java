package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.app.console.UserFiles;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "maintain",
        description = "Take nodes through a script or a reboot, a few at a time, without ending a job. The same"
                + " command again carries it on.")
final class MaintainCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Option(
            names = "--reason",
            required = true,
            paramLabel = "TEXT",
            description = "Why, as sinfo -R shows it. Required.")
    private String reason = "";

    @Option(names = "--at-most", paramLabel = "N", description = "How many nodes may be drained at once. Default: 1.")
    private int atMost = 1;

    @Option(names = "--run", paramLabel = "SCRIPT", description = "A local file to run as root on each node.")
    private @Nullable Path script;

    @Option(names = "--reboot", description = "Reboot each node after the script.")
    private boolean reboots;

    @Option(
            names = "--takes",
            paramLabel = "SPAN",
            description = "How long the work on one node takes, for the estimate.")
    private @Nullable String takes;

    @Option(
            names = "--start",
            paramLabel = "TIME",
            description = "Drain no node before then. Default: at once, or when its reservation starts.")
    private String start = "";

    @Option(
            names = "--target",
            paramLabel = "VERSION",
            description =
                    "Return a node only with this driver version. Also cuda=, vbios=, kernel= or slurmd= with a version.")
    private String target = "";

    @Option(
            names = "--reserve",
            paramLabel = "SPAN",
            description = "Reserve the nodes from the start for this long, and release each once it is done.")
    private String reserveFor = "";

    @Option(
            names = "--reservation",
            paramLabel = "NAME",
            description =
                    "Release each node from this maintenance reservation once it is done. With --reserve, the name of the new one.")
    private String reservation = "";

    @Mixin
    private TestOptions tests = new TestOptions();

    @Option(names = "--wait", description = "Stay until it has ended. Otherwise the window or 'finish --wait' goes on.")
    private boolean waits;

    @Override
    boolean waits() {
        return waits;
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        String id = UUID.randomUUID().toString().substring(0, 13);
        CampaignRequest request = new CampaignRequest(
                id,
                nodes(hostlist),
                reason,
                atMost,
                script == null ? "" : UserFiles.readScript(script),
                reboots,
                takes == null ? 0 : Times.minutesRoundedUp(TimeText.span(takes)),
                CampaignOptions.of(
                        id,
                        start,
                        reservation,
                        reserveFor,
                        tests.tests(target),
                        cli().services.clock().instant()));
        return Optional.of(request.sameIn(session.changes().history())
                .<ChangeRequest>map(Replay::finish)
                .orElse(request));
    }
}
