package gresdeck.app.ui.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.job.JobSetRequest;
import gresdeck.model.change.job.JobSetting;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Partition;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks for the partition, QOS, account and nice value of waiting jobs. A field that is left empty changes nothing. */
final class JobSetForm extends FieldForm {
    private final String jobs;
    private final Map<JobSetting, TextField> fields = new EnumMap<>(JobSetting.class);

    JobSetForm(Cluster cluster, List<Job> chosen) {
        jobs = chosen.stream().map(Job::label).collect(joining(","));
        HBox row = new HBox(12);
        for (JobSetting setting : JobSetting.values()) {
            TextField field = Widgets.field(
                    "job-" + Words.lower(setting.key),
                    Words.printable(Words.some(
                            chosen.stream().map(setting::of).distinct().toList(), 2)));
            Widgets.complete(
                    field,
                    () -> setting == JobSetting.PARTITION
                            ? cluster.context().partitions().stream()
                                    .map(Partition::name)
                                    .toList()
                            : cluster.jobs().stream()
                                    .map(setting::of)
                                    .filter(unused -> setting != JobSetting.NICE)
                                    .distinct()
                                    .toList());
            fields.put(setting, field);
            row.getChildren().add(Widgets.captioned(setting.key, field));
            watch(field.textProperty());
        }
        body.add(row);
        focusFirst(requireNonNull(fields.get(JobSetting.PARTITION)));
    }

    @Override
    public ChangeRequest request() {
        return new JobSetRequest(
                jobs,
                JobSetting.parse(fields.entrySet().stream()
                        .filter(field -> !field.getValue().getText().isBlank())
                        .map(field ->
                                field.getKey().key + "=" + field.getValue().getText())
                        .toList()),
                false);
    }
}
