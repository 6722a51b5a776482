package gresdeck.model.fact;

import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What a verdict rests on: what was read, until when that holds, and what was not read or not understood. */
public final class Coverage {
    /** Nothing has been read, so no verdict from it is clear. */
    public static final Coverage NONE = new Coverage(Optional.empty(), List.of());

    /** The node is empty if the gap concerns none in particular. */
    private record Gap(String node, String reason) {}

    private record Reading(Instant at, Instant expires) {}

    private final Optional<Reading> firstToExpire;
    private final List<Gap> gaps;

    private Coverage(Optional<Reading> firstToExpire, List<Gap> gaps) {
        this.firstToExpire = firstToExpire;
        this.gaps = gaps;
    }

    public static Coverage read(Instant at, Duration holdsFor) {
        return new Coverage(Optional.of(new Reading(at, at.plus(holdsFor))), List.of());
    }

    public static Coverage missing(String reason) {
        return NONE.without(List.of(reason));
    }

    public static Coverage of(List<Coverage> parts) {
        return new Coverage(
                parts.stream().flatMap(part -> part.firstToExpire.stream()).min(Comparator.comparing(Reading::expires)),
                parts.stream().flatMap(part -> part.gaps.stream()).distinct().toList());
    }

    public Coverage and(Coverage other) {
        return of(List.of(this, other));
    }

    /** Each reason is a sentence on a part that was not read or not understood. */
    public Coverage without(Collection<String> reasons) {
        return and(new Coverage(
                Optional.empty(),
                reasons.stream().map(reason -> new Gap("", reason)).toList()));
    }

    /** Its gaps are then listed under that node. */
    public Coverage on(String node) {
        return new Coverage(
                firstToExpire,
                gaps.stream().map(gap -> new Gap(node, gap.reason())).toList());
    }

    /** The only way to an {@link Assessment}. */
    public Assessment assess(boolean foundProblem, Instant now) {
        List<String> unchecked = new ArrayList<>();
        NodesByText byNode = new NodesByText();
        for (Gap gap : gaps) {
            if (gap.node().isEmpty()) {
                unchecked.add(gap.reason());
            } else {
                byNode.add(gap.node(), gap.reason());
            }
        }
        unchecked.addAll(byNode.sentences());
        firstToExpire
                .filter(reading -> reading.expires().isBefore(now))
                .ifPresent(reading ->
                        unchecked.add("A reading is out of date: it was taken " + Times.ago(reading.at(), now) + "."));
        if (firstToExpire.isEmpty() && unchecked.isEmpty()) {
            unchecked.add("Nothing has been read.");
        }
        return new Assessment(foundProblem, List.copyOf(unchecked));
    }
}
