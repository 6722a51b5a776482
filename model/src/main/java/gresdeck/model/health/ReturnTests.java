package gresdeck.model.health;

import gresdeck.model.cluster.TargetVersion;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a node must pass beside the usual checks. The first two load the cards, and run as root.
 *
 * @param diagLevel of dcgmi diag; 0 for none
 * @param script the path of a program on the node; empty for none
 * @param target a version that the node must have, such as driver=580.65; empty for none
 */
public record ReturnTests(int diagLevel, String script, String target) {
    public static final ReturnTests NONE = new ReturnTests(0, "", "");

    public ReturnTests {
        if (diagLevel < 0 || diagLevel > 4) {
            throw new BadInputException("dcgmi diag has the levels 1 to 4.");
        }
        if (!script.isEmpty() && !script.startsWith("/")) {
            throw new BadInputException("Give the script's full path on the node, not " + Words.quoted(script) + ".");
        }
        target = target.isBlank() ? "" : TargetVersion.parse(target).text();
    }

    public Optional<TargetVersion> targetVersion() {
        return target.isEmpty() ? Optional.empty() : Optional.of(TargetVersion.parse(target));
    }

    /** The programs that run as root, as an admin would type them. */
    public List<String> programs() {
        return Words.nonEmpty(diagLevel > 0 ? "dcgmi diag -r " + diagLevel : "", Words.printable(script));
    }

    /** Such as "verify, with dcgmi diag -r 2". */
    public String action() {
        List<String> more = new ArrayList<>(programs());
        targetVersion().ifPresent(version -> more.add(version.describe()));
        return more.isEmpty() ? "verify" : "verify, with " + String.join(" and ", more);
    }

    /** What to tell an admin before the programs run outside a plan. Empty if there are none. */
    public Optional<String> review(List<String> nodes) {
        return programs().isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "This runs " + String.join(" and ", programs()) + " as root on "
                                + Words.shortened(Hostlist.fold(nodes), 300)
                                + ", for up to three hours. A node that is not drained and empty is left out. The journal gets a note.");
    }

    public List<String> reach() {
        return programs().isEmpty()
                ? List.of()
                : List.of("runs " + String.join(" and ", programs()) + " as root before a node returns");
    }
}
