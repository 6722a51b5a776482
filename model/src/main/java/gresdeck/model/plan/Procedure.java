package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a change in parts is. Each part is a plan and a journal entry that holds one of these, so the latest entry is
 * enough to go on from. It is a stored record of plain values. The lines that its methods get are those of its own part.
 */
public interface Procedure {
    /** How a part has left the change. */
    enum Phase {
        /** The next part runs unasked, once nothing is awaited. */
        GOES_ON,
        /** An admin must decide. */
        PAUSED,
        ENDED
    }

    /** The claim that it has on a node. */
    enum Hold {
        /** It will drain the node later. */
        QUEUED,
        /** It has drained the node, and has done nothing else there. */
        DRAINING,
        UNDER_WAY,
        /** It has failed there, and must be finished or undone before another change of its kind. */
        UNFINISHED,
        /** It has failed there, and any other change may take the node. */
        GIVEN_UP
    }

    /**
     * One row on what follows the part's steps.
     *
     * @param caption of the listing
     * @param listing lines that the review shows in full, as those of a diff
     * @param problem why it cannot go on there; empty if it can
     */
    record Outlook(String summary, String caption, List<String> listing, String problem) {
        public Outlook(String summary, String problem) {
            this(summary, "", List.of(), problem);
        }
    }

    Phase phaseAfter(List<JournalEntry.Line> lines);

    /** What the next part waits for, in a sentence. Empty if it can be planned now, at least for one node. */
    Optional<String> awaited(Cluster cluster);

    Map<String, Hold> holds(List<JournalEntry.Line> lines);

    List<Outlook> outlook();

    /** The review of the first part covers the later ones, so this names what they do, such as "reboots 8 nodes". */
    List<String> reach();

    /** Whether the node is still under its drain, and goes back into service if nothing fails. */
    boolean returns(Node node);

    /** Whether a later part writes a config file. */
    default boolean leadsToFileEdit() {
        return false;
    }

    /** The nodes whose cards may no longer be what the config files say. */
    default List<String> aheadOfTheirFiles() {
        return List.of();
    }

    /** Whether the next part can tell by itself what a part that was cut short has done. */
    default boolean resumesUnasked() {
        return false;
    }

    default boolean canBeUndoneOnceEnded() {
        return false;
    }
}
