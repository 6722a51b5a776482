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

/** Settles the jobs' claims on one node against the node's own account. */
final class NodeLedger {
    private final Node node;
    private final NodeUsage usage;
    private final List<List<Gpu.Holder>> claims = new ArrayList<>();
    private final @Nullable String[] doubts;
    /** The jobs that name a count of GPUs and no IDX, with that count. */
    private final List<Map.Entry<Job, Long>> counted = new ArrayList<>(0);

    private final BitSet disputed = new BitSet();
    private final Consumer<String> notes;

    NodeLedger(Node node, Consumer<String> notes) {
        this.node = node;
        this.notes = notes;
        usage = new NodeUsage(node);
        doubts = new String[usage.size];
        for (int i = 0; i < usage.size; i++) {
            claims.add(new ArrayList<>(1));
        }
    }

    /** Positive where the node bears the allocation out and nobody else has claimed it, negative where it cannot be true. */
    int support(Allocation allocation) {
        int support = 0;
        for (Map.Entry<Integer, Long> claim : allocation.claims().entrySet()) {
            int index = claim.getKey();
            if (usage.contradicts(index, claim.getValue())) {
                support -= 1000;
            } else if (claim.getValue() == 0 && !claims.get(index).isEmpty()) {
                support -= 1;
            } else {
                support += 1;
            }
        }
        return support;
    }

    void enter(Job job, Allocation allocation) {
        List<Integer> refuted = new ArrayList<>(0);
        allocation.claims().forEach((index, shares) -> {
            if (usage.contradicts(index, shares)) {
                refuted.add(index);
            } else {
                claims.get(index).add(new Gpu.Holder(job, shares));
            }
        });
        if (refuted.isEmpty() && job.evidence() != Job.Evidence.SUSPECT) {
            for (GresItem item : allocation.gres()) {
                usage.pin(item);
                if (item.isGpu() && item.indices() == null) {
                    counted.add(Map.entry(job, item.count()));
                }
            }
        }
        // Slurm frees a completing job's GPUs before its record says so.
        if (refuted.isEmpty() || job.state().equals("COMPLETING")) {
            return;
        }
        String note = "The record of job " + job.label() + " claims IDX " + Ranges.fold(refuted) + " of " + node.name()
                + ", which the node does not bear out.";
        notes.accept(note);
        for (int index : refuted) {
            if (index < usage.size) {
                doubts[index] = note;
                // JSON cannot be forged, so job and node were read at different times and either may be the newer.
                disputed.set(index, disputed.get(index) || job.evidence() == Job.Evidence.EXACT);
            }
        }
    }

    Node settle() {
        for (int index = 0; index < usage.size; index++) {
            settleRivals(index);
        }
        Gpu.Use rest = settleCounts();
        if (counted.size() == 1) {
            nameByCount(counted.get(0).getKey(), counted.get(0).getValue(), rest);
        }
        List<@Nullable String> types = usage.types();
        List<Gpu> gpus = new ArrayList<>(usage.size);
        for (int index = 0; index < usage.size; index++) {
            List<Gpu.Holder> holders = List.copyOf(claims.get(index));
            Gpu.Use use = use(index, holders, rest);
            String doubt = doubts[index];
            if (doubt == null && use == Gpu.Use.UNKNOWN) {
                doubt = "Slurm's output does not say which of this node's GPUs are in use.";
            } else if (doubt == null && usage.isTypeGuessed(index, types)) {
                doubt = "This node's types are not in IDX order, so the type of an idle GPU is a guess.";
            }
            long sharesUsed = Math.max(usage.sharesUsed[index], shares(holders));
            gpus.add(new Gpu(
                    index,
                    types.get(index),
                    use,
                    holders,
                    Math.max(usage.sharesTotal[index], sharesUsed),
                    sharesUsed,
                    doubt));
        }
        return node.withGpus(List.copyOf(gpus));
    }

    /** A job without IDX is named only where it must hold all that is in use and unclaimed. */
    private void nameByCount(Job job, long count, Gpu.Use rest) {
        BitSet unclaimed = indices(index ->
                claims.get(index).isEmpty() && !disputed.get(index) && use(index, List.of(), rest) == Gpu.Use.WHOLE);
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

    private Gpu.Use use(int index, List<Gpu.Holder> holders, Gpu.Use rest) {
        if (usage.saysWhole(index)) {
            return Gpu.Use.WHOLE;
        }
        if (usage.saysShared(index)) {
            return Gpu.Use.SHARED;
        }
        if (!holders.isEmpty()) {
            return holders.get(0).shares() == 0 ? Gpu.Use.WHOLE : Gpu.Use.SHARED;
        }
        if (disputed.get(index)) {
            return Gpu.Use.UNKNOWN;
        }
        return rest == Gpu.Use.FREE && !node.state().takesJobs() ? Gpu.Use.UNAVAILABLE : rest;
    }

    /** Where claims exceed one GPU, drops the least believable; among equals, nobody is named as holder. */
    private void settleRivals(int index) {
        List<Gpu.Holder> rivals = claims.get(index);
        if (fits(index, rivals)) {
            return;
        }
        rivals.removeIf(holder -> holder.job().state().equals("COMPLETING"));
        if (fits(index, rivals)) {
            return;
        }
        String labels =
                Words.some(rivals.stream().map(holder -> holder.job().label()).toList(), 5);
        String note = "The records of jobs " + labels + " claim more of IDX " + index + " of " + node.name()
                + " than is in use";
        rivals.removeIf(holder -> holder.job().evidence() == Job.Evidence.SUSPECT);
        if (!rivals.isEmpty() && fits(index, rivals)) {
            notes.accept(note + "; the ones that look forged were set aside.");
            return;
        }
        rivals.clear();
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
        // Older versions do not print each GPU's shares, and only the node's total bounds them for certain.
        long bound = usage.sharesUsed[index] > 0
                ? usage.sharesUsed[index]
                : LongStream.of(usage.sharesTotal).sum();
        return bound == 0 || shares(holders) <= bound;
    }

    /** Checks claims against a bare count, and tells what that leaves for the GPUs that nobody claims. */
    private Gpu.Use settleCounts() {
        OptionalLong whole = usage.unlocatedWhole();
        OptionalLong shares = usage.unlocatedShares();
        if (whole.isEmpty()) {
            return Gpu.Use.UNKNOWN;
        }
        BitSet unlocated = unlocatedClaims();
        if (unlocated.cardinality() > whole.getAsLong()) {
            unlocated.stream()
                    .forEach(index ->
                            claims.get(index).removeIf(holder -> holder.job().evidence() == Job.Evidence.SUSPECT));
            unlocated = unlocatedClaims();
        }
        if (unlocated.cardinality() > whole.getAsLong()) {
            notes.accept("Job records claim more GPUs of " + node.name() + " than the node says are in use.");
            unlocated.stream().forEach(index -> claims.get(index).clear());
            unlocated.clear();
        }
        long hidden = whole.getAsLong() - unlocated.cardinality();
        if (hidden > 0) {
            BitSet unclaimed = indices(index -> !usage.saysWhole(index)
                    && !usage.saysShared(index)
                    && claims.get(index).isEmpty());
            return hidden >= unclaimed.cardinality() ? Gpu.Use.WHOLE : Gpu.Use.UNKNOWN;
        }
        long claimedShares = claims.stream().mapToLong(NodeLedger::shares).sum();
        return shares.isPresent() && shares.getAsLong() <= claimedShares ? Gpu.Use.FREE : Gpu.Use.UNKNOWN;
    }

    private BitSet unlocatedClaims() {
        return indices(index -> !usage.saysWhole(index)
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
