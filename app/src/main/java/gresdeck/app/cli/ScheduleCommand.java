package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.app.console.WhatIf;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Schedule;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "schedule",
        description = "Estimate when and where each waiting job starts, if all jobs run to their time limits.")
final class ScheduleCommand extends Subcommand {
    private record RowJson(
            String id, @Nullable String start, List<String> nodes, boolean never, String outcome, String reason) {
        static RowJson of(Schedule.Row row) {
            return new RowJson(
                    row.job().label(),
                    row.start().map(Instant::toString).orElse(null),
                    row.nodes(),
                    row.outcome() == Schedule.Outcome.NEVER,
                    Words.lower(row.outcome().name()).replace('_', '-'),
                    row.reason().isEmpty() ? WaitReasons.explain(row.job().reason()) : row.reason());
        }
    }

    private record ScheduleJson(
            String at, String assumption, List<RowJson> jobs, List<String> changes, List<String> notes) {}

    @Mixin
    private ScenarioOptions supposed = new ScenarioOptions();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            WhatIf whatIf = session.config().whatIf(session.reader().read());
            Scenario scenario = supposed.on(whatIf);
            Schedule schedule = whatIf.schedule(scenario);
            List<String> changes =
                    scenario.supposesAnything() && !schedule.rows().isEmpty()
                            ? Impact.onQueue(whatIf.schedule(Scenario.AS_IT_IS), schedule)
                            : List.of();
            List<String> notes = Stream.concat(schedule.notes().stream(), whatIf.notes().stream())
                    .toList();
            if (json) {
                printJson(new ScheduleJson(
                        schedule.at().toString(),
                        Schedule.ASSUMPTION,
                        schedule.rows().stream().map(RowJson::of).toList(),
                        changes,
                        notes));
            } else {
                print(schedule, whatIf.cluster());
                changes.forEach(out()::println);
                notes.forEach(note -> out().println("Note: " + Words.printable(note)));
            }
            return whatIf.cluster().context().jobsRead() ? Cli.DONE : Cli.FAILED;
        }
    }

    private void print(Schedule schedule, Cluster cluster) {
        if (!schedule.rows().isEmpty()) {
            TextTable table = new TextTable("JOB", "USER", "START", "NODES, OR WHY NOT");
            schedule.rows()
                    .forEach(row -> table.add(
                            row.job().label(),
                            row.job().user(),
                            row.when(schedule.at()),
                            row.run().isPresent() ? Hostlist.fold(row.nodes()) : row.reason()));
            table.print(out());
            out().println(Schedule.ASSUMPTION);
        } else if (cluster.context().jobsRead()) {
            out().println("No job is waiting, as far as this login can see.");
        }
    }
}
