package gresdeck.app.ui.whatif;

import gresdeck.app.console.WhatIf;
import gresdeck.model.cluster.Node;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Placement;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import java.util.List;

/** The forecasts for a question, with what they were worked out from. */
record Answer(WhatIf basis, Scenario scenario, Pool pool, List<Request> requests, Scenario.Result result) {
    List<Placement> placements() {
        return result.forecasts().stream().map(Forecast::placement).toList();
    }

    List<Node> gpuNodes() {
        return basis.gpuNodesOf(result.forecasts());
    }
}
