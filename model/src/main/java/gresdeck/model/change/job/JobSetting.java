package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code job set} changes. The names are stored. */
public enum JobSetting {
    PARTITION("Partition"),
    QOS("QOS"),
    ACCOUNT("Account"),
    NICE("Nice");

    /** As scontrol spells it. */
    public final String key;

    JobSetting(String key) {
        this.key = key;
    }

    public String of(Job job) {
        return switch (this) {
            case PARTITION -> job.partition();
            case ACCOUNT -> job.owner().account();
            case QOS -> job.field(key);
            case NICE -> job.request().getOrDefault(key, "0");
        };
    }

    /** Slurm may list a job's partitions in another order than they were given in. */
    boolean isMet(Job job, String value) {
        return Set.copyOf(Words.items(of(job))).equals(Set.copyOf(Words.items(value)));
    }

    /** Reads words such as Partition=batch. */
    public static Map<JobSetting, String> parse(List<String> words) {
        Map<JobSetting, String> settings = new EnumMap<>(JobSetting.class);
        List<String> keys = Stream.of(values()).map(setting -> setting.key).toList();
        for (String word : words) {
            String[] parts = word.split("=", 2);
            JobSetting setting = Stream.of(values())
                    .filter(one -> one.key.equalsIgnoreCase(parts[0].strip()))
                    .findFirst()
                    .orElseThrow(() -> new BadInputException(Words.quoted(parts[0]) + " cannot be set on a job."
                            + Words.suggestion(parts[0], keys) + " There are: " + String.join(", ", keys) + "."));
            if (settings.put(setting, setting.checked(parts.length < 2 ? "" : parts[1].strip())) != null) {
                throw new BadInputException(setting.key + " is given twice.");
            }
        }
        if (settings.isEmpty()) {
            throw new BadInputException("Give a Partition, a QOS, an Account or a Nice value.");
        }
        return settings;
    }

    private String checked(String value) {
        if (this == NICE) {
            if (!value.matches("[+-]?\\d{1,10}") || Math.abs(Long.parseLong(value)) > 2_147_483_645) {
                throw new BadInputException(
                        Words.quoted(value)
                                + " is not a nice value. Give a whole number: above 0 lowers the priority, and below 0 raises it.");
            }
            return Long.toString(Long.parseLong(value));
        }
        if (Words.items(value).isEmpty()) {
            throw new BadInputException(key + " needs a value.");
        }
        return this == PARTITION ? String.join(",", Words.items(value)) : Words.lower(value);
    }

    /** The job with these values. */
    public static Job applied(Map<JobSetting, String> settings, Job job) {
        Map<String, String> fields = new HashMap<>(job.request());
        Stream.of(QOS, NICE)
                .filter(settings::containsKey)
                .forEach(setting -> fields.put(setting.key, settings.get(setting)));
        return new Job(
                job.id(),
                job.label(),
                job.name(),
                new Job.Owner(
                        job.user(), settings.getOrDefault(ACCOUNT, job.owner().account())),
                settings.getOrDefault(PARTITION, job.partition()),
                job.state(),
                job.reason(),
                job.timing(),
                job.nodeList(),
                job.allocations(),
                Map.copyOf(fields),
                job.evidence());
    }
}
