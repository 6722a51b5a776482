package gresdeck.model.plan;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.GpuOrder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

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
            String nodes = Hostlist.fold(
                    edits.stream().flatMap(edit -> edit.nodes().stream()).toList());
            return edits.size() == 1
                    ? edits.get(0).summary()
                    : edits.size() + " config edits" + (nodes.isEmpty() ? "" : " on " + nodes);
        }

        List<ConfigEdit> fileEdits() {
            return edits.stream()
                    .filter(edit -> features != FeatureTarget.RUNNING || !(edit instanceof ConfigEdit.Features))
                    .toList();
        }
    }

    record SetGpus(String title, List<GpuOrder> orders, Busy busy) implements Wish {
        /** What to do about a GPU that a job holds or a process uses. */
        public enum Busy {
            BLOCK,
            SKIP,
            OVERRIDE
        }

        public static SetGpus reapplying(List<GpuOrder> wanted, Busy busy) {
            return new SetGpus("Reapply the wanted GPU settings", wanted, busy);
        }

        /** The orders share one goal. */
        public static SetGpus of(List<GpuOrder> orders, Busy busy) {
            return new SetGpus(
                    orders.get(0).goal().action() + " on "
                            + GpusByText.places(orders.stream()
                                    .collect(toMap(GpuOrder::node, GpuOrder::gpus, (a, b) -> a, LinkedHashMap::new))),
                    orders,
                    busy);
        }
    }

    /** The entry that it undoes or finishes. */
    default Optional<JournalEntry> replayed() {
        return Optional.ofNullable(
                this instanceof Undo undo ? undo.entry() : this instanceof Finish finish ? finish.entry() : null);
    }

    /** The same wish, with busy GPUs treated in this way. */
    default Wish whereBusy(SetGpus.Busy busy) {
        return this instanceof SetGpus set
                ? new SetGpus(set.title(), set.orders(), busy)
                : this instanceof Undo undo
                        ? new Undo(undo.entry(), busy)
                        : this instanceof Finish finish ? new Finish(finish.entry(), busy) : this;
    }

    record Undo(JournalEntry entry, SetGpus.Busy busy) implements Wish {
        public Undo(JournalEntry entry) {
            this(entry, SetGpus.Busy.BLOCK);
        }
    }

    /** Does what a failed, cancelled or interrupted change left undone. */
    record Finish(JournalEntry entry, SetGpus.Busy busy) implements Wish {
        public Finish(JournalEntry entry) {
            this(entry, SetGpus.Busy.BLOCK);
        }
    }
}
