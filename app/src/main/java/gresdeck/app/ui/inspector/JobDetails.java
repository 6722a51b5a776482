package gresdeck.app.ui.inspector;

import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;

/** The inspector's page for a job. */
final class JobDetails extends InspectorPage {
    JobDetails(ViewState state, TextPane body) {
        super(state, body);
    }

    void show(Job job) {
        heading("Job " + job.label(), Words.lower(Words.printable(job.state())), job.isPending() ? "plain" : "note");
        body.addText(Widgets.clip(job.name(), 400), "muted");
        if (job.isPending()) {
            body.addCallout("Waiting: " + WaitReasons.explain(job.reason()), "plain");
        }
        if (job.evidence() == Job.Evidence.SUSPECT) {
            body.addCallout(
                    "This job's record is not in the usual shape. Only what the nodes bear out is shown on the map.",
                    "warning");
        }
        fact("User", job.user());
        fact("Account", job.owner().account());
        fact("Partition", job.partition());
        fact("JobId", job.label().equals(Long.toString(job.id())) ? "" : Long.toString(job.id()));
        fact("Asked for", job.gpuRequest());
        fact("Nodes", job.nodeList());
        time("Submitted", job.timing().submitted());
        time(job.isPending() ? "Expected start" : "Started", job.timing().start());
        time(
                job.isOnNodes() ? "Ends by" : "Ended",
                job.isOnNodes()
                        ? job.latestEnd().orElse(null)
                        : job.isPending() ? null : job.timing().end());
        Duration limit = job.timing().limit();
        fact("Time limit", limit == null ? "none" : Times.slurmLimit(limit));
        List<Cluster.Holding> holdings = cluster().holdings(job);
        if (!holdings.isEmpty()) {
            section("Holds " + Words.count(holdings.size(), "GPU"));
            body.addText(Words.shortened(AllocationExport.indexMap(holdings).replace("; ", "\n"), 2000), "mono");
        }
    }
}
