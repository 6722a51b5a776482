package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.text.BadInputException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "mps", description = "Start, change, stop or show MPS daemons.")
final class MpsCommand extends GpuCommand {
    enum Verb {
        START,
        SET,
        STOP,
        STATUS
    }

    @Parameters(index = "0", paramLabel = "start|set|stop|status")
    private Verb verb = Verb.STATUS;

    @Parameters(index = "1", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Option(names = "--threads", paramLabel = "PERCENT", description = "The default thread percentage, 1 to 100.")
    private String threads = "";

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The default pinned memory limit, such as 4G, or none.")
    private String memory = "";

    @Option(names = "--per-node", description = "One daemon for all the chosen GPUs of a node, instead of one each.")
    private boolean perNode;

    @Option(names = "--multi-user", description = "Let different users run at once, without isolation.")
    private boolean multiUser;

    @Option(
            names = "--pipe-dir",
            paramLabel = "DIR",
            description = "Default: /run/nvidia-mps/UUID, or /tmp/nvidia-mps with --per-node"
                    + " (/run/nvidia-mps/node where jobs have their own /tmp).")
    private String pipeFolder = "";

    @Option(names = "--log-dir", paramLabel = "DIR", description = "Default: /var/log/nvidia-mps.")
    private String logFolder = "";

    @Option(names = "--json", description = "With status: print JSON.")
    private boolean json;

    @Override
    Optional<ChangeRequest> request(Session session) {
        MpsSettings settings =
                new MpsSettings(MpsSettings.percentage(threads), memory, multiUser, pipeFolder, logFolder);
        if (verb != Verb.START && (perNode || !pipeFolder.isEmpty() || !logFolder.isEmpty())) {
            throw new BadInputException(
                    "--per-node, --pipe-dir and --log-dir go with 'mps start'. A running daemon is found"
                            + " without them.");
        }
        if (verb == Verb.STOP && !settings.equals(MpsSettings.UNSET)) {
            throw new BadInputException("'mps stop' takes no settings.");
        }
        return request(
                hostlist,
                new GpuGoal.Mps(
                        verb == Verb.START
                                ? GpuGoal.Mps.Verb.START
                                : verb == Verb.SET ? GpuGoal.Mps.Verb.SET : GpuGoal.Mps.Verb.STOP,
                        settings,
                        perNode));
    }

    @Override
    public Integer call() {
        return verb == Verb.STATUS ? new GpuListing(this).print(nodes(hostlist), gpus(), json, true) : super.call();
    }
}
