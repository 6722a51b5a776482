package gresdeck.model.kernel;

import gresdeck.model.text.Words;
import java.util.List;

/**
 * The events of one card, or of a node's switches, that lie within three minutes of each other.
 *
 * @param worst the one that calls for the most
 * @param sample a few lines of each code
 * @param pending whether neither a reset nor a boot has followed
 */
public record Burst(
        KernelEvent first, KernelEvent worst, int count, List<String> labels, List<String> sample, boolean pending) {
    /** Such as "Xid 13: engine exception, with Xid 43 (636 lines)." */
    public String sentence() {
        List<String> others =
                labels.stream().filter(label -> !label.equals(worst.label())).toList();
        return worst.label() + ": " + worst.meaning().name()
                + (others.isEmpty() ? "" : ", with " + Words.some(others, 5))
                + (count > 1 ? " (" + count + " lines)." : ".");
    }

    /** Its sample has a line of each code. */
    public boolean hasFailedRemapping() {
        return KernelLogParser.eventsIn(sample).stream().anyMatch(KernelEvent::isFailedRemapping);
    }
}
