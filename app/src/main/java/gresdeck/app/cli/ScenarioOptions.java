package gresdeck.app.cli;

import gresdeck.app.console.WhatIf;
import gresdeck.model.place.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What a prediction may suppose. */
final class ScenarioOptions {
    @Option(names = "--drained", paramLabel = "NODES", description = "Suppose that these nodes are drained.")
    private String drained = "";

    @Option(names = "--ended", paramLabel = "JOBS", split = ",", description = "Suppose that these jobs have ended.")
    private List<String> ended = new ArrayList<>();

    @Option(
            names = "--more",
            paramLabel = "NODE:COUNT",
            split = ",",
            description = "Suppose COUNT further nodes like NODE.")
    private List<String> more = new ArrayList<>();

    @Option(
            names = "--limit",
            paramLabel = "OWNER:KEY=VALUE",
            description =
                    "Suppose a limit, such as account/speech:GrpTRES=gres/gpu=16. OWNER is qos/NAME, account/NAME or user/NAME@ACCOUNT.")
    private List<String> limits = new ArrayList<>();

    Scenario on(WhatIf whatIf) {
        return whatIf.scenario(drained, ended, more, limits, Optional.empty());
    }
}
