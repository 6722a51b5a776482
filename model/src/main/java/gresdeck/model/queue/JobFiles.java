package gresdeck.model.queue;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a job runs and where its output goes. They are read for one job at a time, since a queue's worth would take much memory. */
public final class JobFiles {
    private static final Pattern LINE = Pattern.compile("(?m)^   (Command|WorkDir|StdOut|StdErr)=(.*)$");

    private JobFiles() {}

    /** By scontrol's names. The job's owner wrote the values, so they are only shown. */
    public static Query<Map<String, String>> of(long id) {
        return new Query<>(
                "job-files.txt",
                config -> Answer.of(List.of("scontrol", "show", "job", Long.toString(id))),
                List.of("jobs"),
                text -> LINE.matcher(text.split("\n\\s*\nJobId=", 2)[0])
                        .results()
                        .filter(line -> !line.group(2).matches("|\\(null\\)"))
                        .collect(toMap(line -> line.group(1), line -> line.group(2), (earlier, later) -> later)),
                Duration.ZERO);
    }
}
