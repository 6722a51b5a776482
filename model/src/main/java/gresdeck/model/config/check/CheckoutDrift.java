package gresdeck.model.config.check;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Where a local checkout differs from the files on the controller. Comments, spacing and the order of lines do not count. */
public final class CheckoutDrift {
    private static final int SHOWN_LINES = 3;

    private CheckoutDrift() {}

    public static List<Finding> find(ConfigSet checkout, Deployment deployed) {
        ConfigSet live = deployed.main();
        List<Finding> found = new ArrayList<>();
        compare(ConfigSet.SLURM, checkout.slurmLines(), live.slurmLines()).ifPresent(found::add);
        compare(ConfigSet.GRES, checkout.gresLines(), live.gresLines()).ifPresent(found::add);
        compare(ConfigSet.CGROUP, linesOf(checkout, ConfigSet.CGROUP), linesOf(live, ConfigSet.CGROUP))
                .ifPresent(found::add);
        if (deployed.lastRead().hash().equals("Different")) {
            found.add(Drift.finding(
                    UnappliedEdits.RULE,
                    List.of(),
                    Optional.empty(),
                    "The controller's slurm.conf has been edited since slurmctld read it.",
                    "Make sure that the edit is meant to go live."));
        }
        return found;
    }

    private static List<ConfigLine> linesOf(ConfigSet files, String part) {
        return files.part(part).map(ConfigLine::parse).orElse(List.of());
    }

    private static Optional<Finding> compare(String file, List<ConfigLine> here, List<ConfigLine> there) {
        List<ConfigLine> onlyHere = without(here, there);
        List<ConfigLine> onlyThere = without(there, here);
        if (onlyHere.isEmpty() && onlyThere.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Drift.finding(
                "drift-checkout",
                List.of(),
                onlyHere.stream().findFirst(),
                "The checkout's " + file + " differs from the controller's." + list(" Only in the checkout: ", onlyHere)
                        + list(" Only on the controller: ", onlyThere),
                "Deploy the checkout, or bring the controller's edits into it."));
    }

    private static List<ConfigLine> without(List<ConfigLine> lines, List<ConfigLine> others) {
        Set<Set<String>> known = others.stream().map(CheckoutDrift::meaning).collect(toSet());
        return lines.stream()
                .filter(line -> !meaning(line).isEmpty() && !known.contains(meaning(line)))
                .toList();
    }

    /** A checkout seldom has the real passwords, and a message must not. */
    private static Set<String> meaning(ConfigLine line) {
        return line.settings().stream()
                .filter(setting -> !Words.lower(setting.key()).endsWith("pass"))
                .map(setting -> Words.lower(setting.key()) + "=" + setting.value())
                .collect(toSet());
    }

    private static String list(String heading, List<ConfigLine> lines) {
        List<String> texts = lines.stream()
                .map(line -> "'" + Words.shortened(line.plain().replaceAll("(?i)(pass=)\\S+", "$1…"), 160) + "'")
                .toList();
        return lines.isEmpty() ? "" : heading + Words.some(texts, SHOWN_LINES) + ".";
    }
}
