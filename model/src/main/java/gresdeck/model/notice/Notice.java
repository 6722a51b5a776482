package gresdeck.model.notice;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.Words;
import java.util.List;

/**
 * Something that needs the admin for as long as it lasts.
 *
 * @param key the same for as long as it is the same event
 * @param cleared what to say when it is over
 * @param scannedNodes the nodes whose cards must be read to see that it is over
 * @param nodes the nodes that it is about
 */
public record Notice(
        String key, Kind kind, String text, String cleared, List<String> scannedNodes, List<String> nodes) {

    /** The worst first. The names are stored. */
    public enum Kind {
        NOT_WATCHING,
        SICK_CARD,
        NO_FABRIC,
        PORT_FAULT,
        NODE_DOWN,
        PAUSED_CAMPAIGN,
        STOPPED_CHANGE,
        MINOR_FAULT,
        IDLE_ALLOCATION,
        EMPTIED_NODE;

        /** The name in JSON output. */
        public String id() {
            return Words.lower(name()).replace('_', '-');
        }
    }

    /** A stored notice may lack its nodes. */
    public Notice {
        nodes = requireNonNullElse(nodes, scannedNodes);
    }

    /** For as long as {@code watch} cannot read something. */
    public static Notice notWatching(String key, String text, String cleared) {
        return new Notice(key, Kind.NOT_WATCHING, text, cleared, List.of(), List.of());
    }
}
