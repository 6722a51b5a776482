package gresdeck.model.place;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Divides a job's total of GPUs among its nodes. */
final class GpuSpread {
    private GpuSpread() {}

    /** For each node and demand, how many the job takes there. Only those for the whole job differ from the offer. */
    static long[][] of(List<NodeOffer> offers, List<NodeOffer> asChosen, JobNeeds needs) {
        long[][] counts = offers.stream().map(offer -> offer.gpus().clone()).toArray(long[][]::new);
        for (int i = 0; i < needs.demands.size(); i++) {
            if (needs.demands.get(i).per() == Request.Per.JOB) {
                spread(offers, asChosen, needs, i, counts);
            }
        }
        return counts;
    }

    /** Each node gets one. Then the nodes are filled in table order, or on 26.05 in the order in which they were chosen. 22.05 first takes the GPUs of one socket on each. */
    private static void spread(
            List<NodeOffer> offers, List<NodeOffer> asChosen, JobNeeds needs, int demand, long[][] counts) {
        long least = needs.demands.size() > 1 ? 0 : 1;
        long left = needs.demands.get(demand).count() - least * offers.size();
        Stream.of(counts).forEach(node -> node[demand] = least);
        boolean newer = needs.version.atLeast(25, 5);
        IdentityHashMap<NodeOffer, Integer> positions = new IdentityHashMap<>();
        offers.forEach(offer -> positions.put(offer, positions.size()));
        List<Integer> order =
                (newer ? asChosen : offers).stream().map(positions::get).toList();
        for (boolean oneSocket :
                needs.version.atLeast(23, 2) || offers.size() == 1 ? List.of(false) : List.of(true, false)) {
            for (int i : order) {
                NodeOffer offer = offers.get(i);
                long most = Math.min(
                        offer.gpus()[demand],
                        oneSocket ? FreeGres.onFirstSocket(offer.free(), needs.demands.get(demand)) : Long.MAX_VALUE);
                long more = Math.max(0, Math.min(left, most - counts[i][demand]));
                counts[i][demand] += more;
                left -= more;
            }
        }
    }
}
