package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import gresdeck.model.change.job.JobSetRequest;
import gresdeck.model.change.job.JobSetting;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "job", description = "Hold, release, requeue or cancel jobs, or change their time limit or settings.")
final class JobCommand extends ChangeCommand {
    private static final List<String> ACTIONS = List.of("hold", "release", "requeue", "cancel", "time-limit", "set");

    @Parameters(index = "0", paramLabel = "ACTION", description = "hold, release, requeue, cancel, time-limit or set.")
    private String action = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "JOBS",
            description = "Such as 12,14, an array's id, 8_3 or 8_[1-5]. For time-limit, the limit follows: 2-0,"
                    + " 36h, +2h or UNLIMITED. For set, KEY=VALUE follows: Partition, QOS, Account or Nice.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--override", description = "With set: also if a job would then preempt others.")
    private boolean override;

    @Override
    Optional<ChangeRequest> request(Session session) {
        if (!ACTIONS.contains(action)) {
            throw new BadInputException("There is no job action " + Words.quoted(action) + ". There are: "
                    + String.join(", ", ACTIONS) + ".");
        }
        if (action.equals("set")) {
            int jobs = (int)
                    words.stream().takeWhile(word -> word.matches("\\d[^=]*")).count();
            return Optional.of(new JobSetRequest(
                    String.join(",", words.subList(0, jobs)),
                    JobSetting.parse(words.subList(jobs, words.size())),
                    override));
        }
        JobAction chosen = JobAction.valueOf(action.toUpperCase(Locale.ROOT).replace('-', '_'));
        int jobs = words.size() - (chosen == JobAction.TIME_LIMIT ? 1 : 0);
        if (jobs == 0) {
            throw new BadInputException("Give the jobs, and then the new limit.");
        }
        return Optional.of(new JobActionRequest(
                chosen, String.join(",", words.subList(0, jobs)), String.join("", words.subList(jobs, words.size()))));
    }
}
