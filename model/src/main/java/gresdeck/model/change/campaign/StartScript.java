package gresdeck.model.change.campaign;

import gresdeck.model.access.Command;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.change.repair.RepairStep;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.text.Resources;
import java.util.List;
import java.util.Map;

/** Starts the admin's script on an empty node. It runs on if the connection is lost. */
public record StartScript(Repair repair, String folder, String script) implements RepairStep {
    private static final String START = Resources.text(StartScript.class, "start.sh");

    @Override
    public String action() {
        return "start the script as root";
    }

    @Override
    public Risk risk() {
        return Risk.irreversible("Gresdeck cannot take back what the script does.");
    }

    /** sudo may need the standard input for a password, so the login uploads the text, and root checks its hash. */
    @Override
    public List<Operation> operations(Operations cluster) {
        String upload =
                "/tmp/gresdeck-" + folder.replaceFirst(".*/campaign-", "").replace('/', '-');
        return List.of(
                cluster.onNode(
                        repair.node(),
                        Command.script("rm -rf \"$1\"; mkdir -m 700 \"$1\" && cat >\"$1/script\"", upload)
                                .reading(script),
                        Map.of()),
                cluster.onNode(
                        repair.node(),
                        Command.script(
                                        START,
                                        folder,
                                        upload,
                                        ConfigFile.of("script", script).hash(),
                                        repair.node())
                                .asRoot(),
                        Map.of(70, "The script did not arrive whole, and was not run.")));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(repair.whyNotNow(now.cluster()), this);
    }
}
