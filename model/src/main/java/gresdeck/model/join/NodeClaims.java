package gresdeck.model.join;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Decides who holds each GPU of one node, by checking the jobs' claims against what the node reports as used. */
final class NodeClaims {
    static final String GUESSED_TYPE = "This node's types are not in IDX order, so the type of an idle GPU is a guess.";

    private final Node node;
    private final ReportedUsage usage;
    private final List<List<Gpu.Holder>> claims = new ArrayList<>();
    private final @Nullable String[] doubts;
    /** The jobs that name a count of GPUs and no IDX, with that count. */
    private final List<Map.Entry<Job, Long>> jobsWithoutIndex = new ArrayList<>(0);

    private final BitSet disputed = new BitSet();
    private final Consumer<String> notes;

    NodeClaims(Node node, Consumer<String> notes) {
        this.node = node;
        this.notes = notes;
        usage = new ReportedUsage(node);
        doubts = new String[usage.size];
        for (int i = 0; i < usage.size; i++) {
            claims.add(new ArrayList<>(1));
        }
    }

    /** Positive if the node confirms the allocation and no other job claims it; very negative if it is impossible. */
    int plausibility(Allocation allocation) {
        int score = 0;
        for (Map.Entry<Integer, Long> claim : allocation.claims().entrySet()) {
            int index = claim.getKey();
            if (usage.contradicts(index, claim.getValue())) {
                score -= 1000;
            } else if (claim.getValue() == 0 && !claims.get(index).isEmpty()) {
                score -= 1;
            } else {
                score += 1;
            }
        }
        return score;
    }

    void add(Job job, Allocation allocation) {
        List<Integer> contradicted = new ArrayList<>(0);
        allocation.claims().forEach((index, shares) -> {
            if (usage.contradicts(index, shares)) {
                contradicted.add(index);
            } else {
                claims.get(index).add(new Gpu.Holder(job, shares));
            }
        });
        if (contradicted.isEmpty() && job.evidence() != Job.Evidence.SUSPECT) {
            for (GresItem item : allocation.gres()) {
                usage.learnTypes(item);
                if (item.isGpu() && item.indices() == null) {
                    jobsWithoutIndex.add(Map.entry(job, item.count()));
                }
            }
        }
        // Slurm frees a completing job's GPUs before its record says so.
        if (contradicted.isEmpty() || job.state().equals("COMPLETING")) {
            return;
        }
        String note = "The record of job " + job.label() + " claims IDX " + Ranges.fold(contradicted) + " of "
                + node.name() + ", which the node does not bear out.";
        notes.accept(note);
        for (int index : contradicted) {
            if (index < usage.size) {
                doubts[index] = note;
                // JSON cannot be forged, so the job and the node were read at different times. Either may be right.
                disputed.set(index, disputed.get(index) || job.evidence() == Job.Evidence.EXACT);
            }
        }
    }

    Node resolve() {
        for (int index = 0; index < usage.size; index++) {
            resolveConflicts(index);
        }
        Gpu.Use unclaimedUse = checkCounts();
        if (jobsWithoutIndex.size() == 1) {
            assignByCount(
                    jobsWithoutIndex.get(0).getKey(), jobsWithoutIndex.get(0).getValue(), unclaimedUse);
        }
        List<@Nullable String> types = usage.types();
        List<Gpu> gpus = new ArrayList<>(usage.size);
        for (int index = 0; index < usage.size; index++) {
            List<Gpu.Holder> holders = List.copyOf(claims.get(index));
            Gpu.Use use = use(index, holders, unclaimedUse);
            String doubt = doubts[index];
            if (doubt == null && use == Gpu.Use.UNKNOWN) {
                doubt = "Slurm's output does not say which of this node's GPUs are in use.";
            } else if (doubt == null && usage.isTypeGuessed(index, types)) {
                doubt = GUESSED_TYPE;
            }
            long sharesUsed = Math.max(usage.sharesUsed[index], shares(holders));
            long sharesTotal = Math.max(usage.sharesTotal[index], sharesUsed);
            gpus.add(new Gpu(index, types.get(index), use, holders, sharesTotal, sharesUsed, doubt, null));
        }
        return node.withGpus(List.copyOf(gpus));
    }

    /** A job that lists no IDX gets the used, unclaimed GPUs, but only if their number equals its count. */
    private void assignByCount(Job job, long count, Gpu.Use unclaimedUse) {
        BitSet unclaimed = indices(index -> claims.get(index).isEmpty()
                && !disputed.get(index)
                && use(index, List.of(), unclaimedUse) == Gpu.Use.WHOLE);
        if (unclaimed.cardinality() == count) {
            unclaimed.stream().forEach(index -> claims.get(index).add(new Gpu.Holder(job, 0)));
        }
    }

    private BitSet indices(IntPredicate test) {
        BitSet found = new BitSet(usage.size);
        for (int index = 0; index < usage.size; index++) {
            found.set(index, test.test(index));
        }
        return found;
    }

    private Gpu.Use use(int index, List<Gpu.Holder> holders, Gpu.Use unclaimedUse) {
        if (usage.isHeldWhole(index)) {
            return Gpu.Use.WHOLE;
        }
        if (usage.isShared(index)) {
            return Gpu.Use.SHARED;
        }
        if (!holders.isEmpty()) {
            return holders.get(0).shares() == 0 ? Gpu.Use.WHOLE : Gpu.Use.SHARED;
        }
        if (disputed.get(index)) {
            return Gpu.Use.UNKNOWN;
        }
        return unclaimedUse == Gpu.Use.FREE && !node.state().takesJobs() ? Gpu.Use.UNAVAILABLE : unclaimedUse;
    }

    /** If the claims exceed the GPU, drops the least trusted. If that is not enough, no job is shown as holder. */
    private void resolveConflicts(int index) {
        List<Gpu.Holder> holders = claims.get(index);
        if (fits(index, holders)) {
            return;
        }
        holders.removeIf(holder -> holder.job().state().equals("COMPLETING"));
        if (fits(index, holders)) {
            return;
        }
        String labels =
                Words.some(holders.stream().map(holder -> holder.job().label()).toList(), 5);
        String note = "The records of jobs " + labels + " claim more of IDX " + index + " of " + node.name()
                + " than is in use";
        holders.removeIf(holder -> holder.job().evidence() == Job.Evidence.SUSPECT);
        if (!holders.isEmpty() && fits(index, holders)) {
            notes.accept(note + "; the ones that look forged were set aside.");
            return;
        }
        holders.clear();
        doubts[index] = note + ", and the text does not show which is true.";
        disputed.set(index);
        notes.accept(doubts[index]);
    }

    private boolean fits(int index, List<Gpu.Holder> holders) {
        if (holders.isEmpty() || (holders.size() == 1 && holders.get(0).shares() == 0)) {
            return true;
        }
        if (holders.stream().anyMatch(holder -> holder.shares() == 0)) {
            return false;
        }
        // Older versions do not print each GPU's used shares, so the only safe bound is the node's total.
        long bound = usage.sharesUsed[index] > 0
                ? usage.sharesUsed[index]
                : LongStream.of(usage.sharesTotal).sum();
        return bound == 0 || shares(holders) <= bound;
    }

    /** Checks claims that the node confirms only by a count. Returns the use of the GPUs that no job claims. */
    private Gpu.Use checkCounts() {
        OptionalLong whole = usage.wholeWithoutIndex();
        OptionalLong shares = usage.sharesWithoutIndex();
        if (whole.isEmpty()) {
            return Gpu.Use.UNKNOWN;
        }
        BitSet unconfirmed = unconfirmedClaims();
        if (unconfirmed.cardinality() > whole.getAsLong()) {
            unconfirmed.stream()
                    .forEach(index ->
                            claims.get(index).removeIf(holder -> holder.job().evidence() == Job.Evidence.SUSPECT));
            unconfirmed = unconfirmedClaims();
        }
        if (unconfirmed.cardinality() > whole.getAsLong()) {
            notes.accept("Job records claim more GPUs of " + node.name() + " than the node says are in use.");
            unconfirmed.stream().forEach(index -> claims.get(index).clear());
            unconfirmed.clear();
        }
        long hidden = whole.getAsLong() - unconfirmed.cardinality();
        if (hidden > 0) {
            BitSet unclaimed = indices(index -> !usage.isHeldWhole(index)
                    && !usage.isShared(index)
                    && claims.get(index).isEmpty());
            return hidden >= unclaimed.cardinality() ? Gpu.Use.WHOLE : Gpu.Use.UNKNOWN;
        }
        long claimedShares = claims.stream().mapToLong(NodeClaims::shares).sum();
        return shares.isPresent() && shares.getAsLong() <= claimedShares ? Gpu.Use.FREE : Gpu.Use.UNKNOWN;
    }

    private BitSet unconfirmedClaims() {
        return indices(index -> !usage.isHeldWhole(index)
                && !claims.get(index).isEmpty()
                && claims.get(index).get(0).shares() == 0);
    }

    private static long shares(List<Gpu.Holder> holders) {
        long sum = 0;
        for (Gpu.Holder holder : holders) {
            sum += holder.shares();
        }
        return sum;
    }
}
