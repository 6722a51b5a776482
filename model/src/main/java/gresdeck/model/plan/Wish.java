package gresdeck.model.plan;

import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;

/** What an admin wants, before it is known what that takes. */
public sealed interface Wish {
    /** What to do with the reason that a node already has. */
    enum ExistingReason {
        APPEND,
        KEEP,
        REPLACE
    }

    record Drain(List<String> nodes, String reason, ExistingReason existing) implements Wish {
        public Drain {
            reason = reason.strip();
            if (reason.isEmpty()) {
                throw new BadInputException("A drain needs a reason.");
            }
            if (reason.chars().anyMatch(Words::isControl)) {
                throw new BadInputException(
                        "The reason must be one line without control characters: " + Words.quoted(reason));
            }
        }

        /** Under sudo Slurm records only root, so the admin's name goes into the text. */
        public Drain signedBy(String admin) {
            return new Drain(nodes, reason + " (" + admin + ")", existing);
        }
    }

    /** Lifts a drain. A down node stays down. */
    record Undrain(List<String> nodes) implements Wish {}

    /** Returns down nodes to service. */
    record Resume(List<String> nodes) implements Wish {}

    enum FeatureTarget {
        BOTH,
        RUNNING,
        FILES
    }

    /** With {@code whenIdle}, GPU jobs do not block it: the nodes are drained, and the rest waits to be finished. */
    record Configure(List<ConfigEdit> edits, FeatureTarget features, boolean whenIdle) implements Wish {
        public String title() {
            return edits.size() == 1
                    ? edits.get(0).summary()
                    : edits.size() + " config edits on "
                            + Hostlist.fold(edits.stream()
                                    .flatMap(edit -> edit.nodes().stream())
                                    .toList());
        }

        public List<ConfigEdit> fileEdits() {
            return edits.stream()
                    .filter(edit -> features != FeatureTarget.RUNNING || !(edit instanceof ConfigEdit.Features))
                    .toList();
        }
    }

    record Undo(JournalEntry entry) implements Wish {}

    /** Does what a failed, cancelled or interrupted change left undone. */
    record Finish(JournalEntry entry) implements Wish {}
}
