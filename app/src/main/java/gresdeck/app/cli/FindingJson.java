package gresdeck.app.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gresdeck.model.config.check.Finding;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A finding of {@code check} or {@code doctor}. {@code check} omits the doctor-only fields. */
record FindingJson(
        String rule,
        String severity,
        List<String> nodes,
        String message,
        String fix,
        @Nullable String file,
        @Nullable Integer line,
        @JsonUnwrapped @Nullable DoctorFields more) {
    record DoctorFields(
            String title, String subject, int gpus, List<String> evidence, boolean hasPlan, String snippet) {}

    static FindingJson of(Finding finding, @Nullable DoctorFields more) {
        String place = finding.line() == 0 ? "" : finding.file() + ":" + finding.line() + ": ";
        return new FindingJson(
                finding.rule(),
                Words.lower(finding.severity().name()),
                finding.nodes(),
                place + finding.message(),
                finding.fix(),
                finding.file().isEmpty() ? null : finding.file(),
                finding.line() == 0 ? null : finding.line(),
                more);
    }

    static FindingJson of(Diagnosis found) {
        return of(
                found.finding(),
                new DoctorFields(
                        found.title(),
                        found.subject(),
                        found.cost(),
                        found.evidence(),
                        found.plan().isPresent(),
                        found.snippet()));
    }
}
