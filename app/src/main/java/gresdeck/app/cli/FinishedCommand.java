package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.text.Period;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.FinishedJob;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "finished",
        description = "Find jobs that have ended, by id, user or name. Exit status 1 if there is none.")
final class FinishedCommand extends Subcommand {
    private record JobJson(
            String id,
            String name,
            String user,
            String account,
            String partition,
            String qos,
            String state,
            String exitCode,
            @Nullable String start,
            String end,
            String nodes,
            Map<String, Long> tres,
            String workDir,
            String submitLine) {}

    @Parameters(paramLabel = "TERM", description = "A job id, a user, or a job's whole name.")
    private String term = "";

    @Option(names = "--since", paramLabel = "TIME", description = "For a user or a name. Default: 7d.")
    private String since = "7d";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        Instant now = cli().services.clock().instant();
        Period period = new Period(TimeText.instant(since, now), now);
        try (Session session = cli().open()) {
            List<FinishedJob> jobs = session.usage().finished(term.strip(), period);
            if (json) {
                printJson(Map.of(
                        "jobs",
                        jobs.stream()
                                .map(job -> new JobJson(
                                        job.label(),
                                        job.name(),
                                        job.user(),
                                        job.account(),
                                        job.partition(),
                                        job.qos(),
                                        job.state(),
                                        job.exitCode(),
                                        job.start().map(Instant::toString).orElse(null),
                                        job.end().toString(),
                                        job.nodes(),
                                        job.tres(),
                                        job.workDir(),
                                        job.submitLine()))
                                .toList()));
            } else if (jobs.isEmpty()) {
                out().println("sacct has no finished job for " + Words.quoted(term) + ".");
            } else {
                TextTable table =
                        new TextTable("JOB", "NAME", "USER", "STATE", "EXIT", "ENDED", "RAN", "GPUS", "NODES");
                jobs.forEach(job -> table.add(
                        job.label(),
                        Words.shortened(job.name(), 40),
                        job.user(),
                        job.state(),
                        job.exitCode(),
                        Times.minute(job.end()),
                        job.elapsed(),
                        Long.toString(job.gpus()),
                        job.nodes()));
                table.print(out());
            }
            return jobs.isEmpty() ? Cli.FAILED : Cli.DONE;
        }
    }
}
