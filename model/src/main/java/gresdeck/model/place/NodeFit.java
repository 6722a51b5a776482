package gresdeck.model.place;

import gresdeck.model.cluster.Reservation;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Which nodes have room for one shape of request, now and later. All jobs of that shape share it, and it follows the calendar. */
final class NodeFit {
    private static final long STALE = -1;

    final JobNeeds needs;
    private final NodeCalendar calendar;

    /** Those of its partition, and of its reservation if it names one. */
    final BitSet members = new BitSet();

    /** When its reservation begins and ends. */
    final long opens;

    final long closes;

    private final BitSet offering = new BitSet();
    private final long[] readyAt;
    private int seenChanges = -1;
    private boolean hasRoom;

    /** It takes the needs for its own. Reservations are bookings of the calendar here, and so are taken out of them. */
    NodeFit(JobNeeds needs, NodeCalendar calendar) {
        this.needs = needs;
        this.calendar = calendar;
        needs.reserved.clear();
        IntStream.of(calendar.pool.members(needs.partition.name())).forEach(members::set);
        Optional<Reservation> own = calendar.pool.cluster.context().reservations().stream()
                .filter(one -> one.name().equals(needs.request.get("reservation")))
                .findFirst();
        own.ifPresent(reservation -> members.and(calendar.positionsOf(reservation.nodes())));
        opens = own.map(Reservation::start).map(Instant::getEpochSecond).orElse(0L);
        closes = own.map(Reservation::end).map(Instant::getEpochSecond).orElse(NodeCalendar.NEVER);
        readyAt = new long[calendar.free.length];
    }

    Placement placeOn(Pool pool) {
        return place(pool, members, pool.resources);
    }

    Placement place(Pool pool, BitSet nodes, FreeResources[] states) {
        List<NodeOffer> offers = choose(nodes, states);
        return offers.isEmpty()
                ? Placement.waits(needs.partition.name(), "Resources", "")
                : Allocator.on(pool, needs, offers);
    }

    List<NodeOffer> choose(BitSet nodes, FreeResources[] states) {
        return nodes.cardinality() < needs.minNodes
                ? List.of()
                : NodeChoice.choose(calendar.pool.only(nodes, states), needs);
    }

    /** Whether it could start now, if no node were kept for anything. */
    boolean hasRoom() {
        catchUp();
        return hasRoom;
    }

    BitSet offering() {
        catchUp();
        return offering;
    }

    private void catchUp() {
        if (seenChanges == calendar.changes.size()) {
            return;
        }
        boolean isAffected = seenChanges < 0;
        if (seenChanges < 0) {
            members.stream().forEach(this::update);
        }
        for (int i = Math.max(0, seenChanges); i < calendar.changes.size(); i++) {
            int position = calendar.changes.get(i);
            if (members.get(position)) {
                isAffected |= offering.get(position);
                update(position);
                isAffected |= offering.get(position);
            }
        }
        seenChanges = calendar.changes.size();
        // Under topology/block, a job elsewhere in a block can close it.
        if (isAffected || calendar.pool.blocks(needs.partition).isPresent()) {
            hasRoom = !choose(offering, calendar.free).isEmpty();
        }
    }

    private void update(int position) {
        offering.set(position, offers(calendar.free[position]));
        readyAt[position] = STALE;
    }

    private boolean offers(FreeResources node) {
        needs.requiresNearCores = false;
        return NodeOffer.of(node, needs, null) != null;
    }

    /** When the node first has room for a part of the job. */
    long readyAt(int position) {
        catchUp();
        if (readyAt[position] == STALE) {
            readyAt[position] = NodeCalendar.NEVER;
            for (NodeCalendar.Stage stage : calendar.stagesOf(position)) {
                if (offers(stage.free())) {
                    readyAt[position] = stage.from();
                    break;
                }
            }
        }
        return readyAt[position];
    }
}
