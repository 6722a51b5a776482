package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.app.console.WhatIf;
import gresdeck.model.change.job.JobSelector;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.WaitExplanation;
import gresdeck.model.text.BadInputException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Say why a job is waiting.")
final class WhyCommand extends Subcommand {
    @Parameters(paramLabel = "JOB", description = "Its id, as squeue shows it.")
    private String name = "";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        List<JobSelector> named = JobSelector.parse(name);
        if (named.size() > 1) {
            throw new BadInputException("Name one job.");
        }
        JobSelector selector = named.get(0);
        try (Session session = cli().open()) {
            Cluster cluster = selector.apartIn(
                    session.config().withIdxTables(session.reader().read(), WhatIf::hasRoom));
            WhatIf whatIf = session.config().whatIf(cluster);
            Job job = Collections.min(
                    selector.require(cluster),
                    Comparator.comparing((Job one) -> !one.isPending())
                            .thenComparing(one -> one.id() != selector.id()));
            WaitExplanation waiting = WaitExplanation.of(whatIf.pool(Scenario.AS_IT_IS), job);
            if (json) {
                Map<String, Object> answer = new LinkedHashMap<>(Map.of("answer", waiting.headline()));
                answer.put("details", waiting.details());
                answer.put("request", waiting.request());
                answer.put("slurmReason", job.reason());
                answer.put(
                        "slurmStart",
                        job.isPending() ? Objects.toString(job.timing().start(), "") : "");
                answer.put("plannedNodes", job.field("SchedNodeList"));
                waiting.forecast().ifPresent(forecast -> answer.putAll(ForecastReport.json(forecast, whatIf.notes())));
                printJson(answer);
            } else {
                out().println(waiting.headline());
                waiting.details().forEach(out()::println);
                if (!waiting.request().isEmpty()) {
                    out().println("It asks for: " + waiting.request());
                }
                waiting.forecast().ifPresent(forecast -> ForecastReport.print(out(), forecast, whatIf.notes()));
            }
        }
        return Cli.DONE;
    }
}
