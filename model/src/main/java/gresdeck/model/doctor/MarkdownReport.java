package gresdeck.model.doctor;

import gresdeck.model.config.check.Finding;
import gresdeck.model.text.Words;
import java.time.temporal.ChronoUnit;

/** Formats the doctor's report as Markdown, for a ticket. */
public final class MarkdownReport {
    private MarkdownReport() {}

    public static String of(Report report, String cluster) {
        StringBuilder text = new StringBuilder("# Gresdeck doctor: " + escaped(cluster) + "\n\n"
                + report.at().truncatedTo(ChronoUnit.SECONDS) + " · " + report.summary()
                + (report.muted().isEmpty() ? "" : " · " + report.muted().size() + " muted") + "\n");
        for (Diagnosis found : report.findings()) {
            Finding finding = found.finding();
            text.append("\n## " + escaped(found.title() + ": " + found.place()) + "\n\n")
                    .append(Words.lower(finding.severity().name()) + " · `" + finding.rule() + "`"
                            + (found.cost() == 0 ? "" : " · " + Words.count(found.cost(), "GPU")) + "\n\n")
                    .append(escaped(finding.message()) + "\n\n");
            found.evidence().forEach(line -> text.append("- " + escaped(line) + "\n"));
            text.append((found.evidence().isEmpty() ? "" : "\n") + "**Fix:** " + escaped(finding.fix()) + "\n");
            text.append(found.snippet().isEmpty() ? "" : "\n" + found.snippet().indent(4));
        }
        text.append(report.unchecked().isEmpty() ? "" : "\n## Could not check\n\n");
        report.unchecked().forEach(gap -> text.append("- " + escaped(gap.sentence()) + "\n"));
        return text.toString();
    }

    /** A job's name must not become a link, an image or a mention. */
    private static String escaped(String text) {
        return Words.printable(text).replaceAll("[\\\\`*\\[\\]<>@|]|(?<!\\w)_", "\\\\$0");
    }
}
