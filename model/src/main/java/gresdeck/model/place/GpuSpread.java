package gresdeck.model.place;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Divides a job's total of GPUs among its nodes. */
final class GpuSpread {
    private GpuSpread() {}

    /** For each node and demand, how many the job takes there. Only those for the whole job differ from the offer. */
    static long[][] of(List<NodeOffer> offers, JobNeeds needs) {
        long[][] counts = offers.stream().map(offer -> offer.gpus().clone()).toArray(long[][]::new);
        for (int i = 0; i < needs.demands.size(); i++) {
            if (needs.demands.get(i).per() == Request.Per.JOB) {
                spread(offers, needs, i, counts);
            }
        }
        return counts;
    }

    /** Each node gets one. Newer Slurm then fills the nodes in the order in which it chose them; older Slurm first takes the GPUs of one socket on each. */
    private static void spread(List<NodeOffer> offers, JobNeeds needs, int demand, long[][] counts) {
        long least = needs.demands.size() > 1 ? 0 : 1;
        long left = needs.demands.get(demand).count() - least * offers.size();
        Stream.of(counts).forEach(node -> node[demand] = least);
        boolean newer = needs.version.atLeast(23, 2);
        List<Integer> order = IntStream.range(0, offers.size())
                .boxed()
                .sorted(Comparator.comparingLong(i -> newer ? offers.get(i).rank() : 0))
                .toList();
        for (boolean oneSocket : newer || offers.size() == 1 ? List.of(false) : List.of(true, false)) {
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
