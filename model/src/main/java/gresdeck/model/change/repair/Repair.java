package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.gpu.CardIdentity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one node is in its repair. Every step holds one, so that any journal entry is enough to go on from.
 *
 * @param reason that of the drain which holds the node
 * @param before the node's state before that drain
 * @param returns whether it goes back into service once it is verified
 * @param resets the cards to reset; empty for a reboot
 * @param boot when the node booted before the repair; null if Slurm did not say
 * @param acted whether the reset is done, or the reboot has been asked for
 * @param byHand whether the admin has reset the cards already, so that this is only noted
 */
public record Repair(
        String node,
        String reason,
        ServiceState before,
        boolean returns,
        List<CardIdentity> resets,
        @Nullable Instant boot,
        boolean acted,
        boolean byHand) {

    public Repair(
            String node,
            String reason,
            ServiceState before,
            boolean returns,
            List<CardIdentity> resets,
            @Nullable Instant boot,
            boolean acted) {
        this(node, reason, before, returns, resets, boot, acted, false);
    }
    /** slurmd derives the boot time from the uptime, so it varies a little between registrations. */
    private static final Duration BOOT_JITTER = Duration.ofSeconds(5);

    private static final String SLURMS_ADDITIONS = "( : (reboot (issued|complete|timed out)|Not responding))+$";

    public static String withoutSlurmsWords(String reason) {
        return reason.replaceAll(SLURMS_ADDITIONS, "");
    }

    boolean reboots() {
        return resets.isEmpty();
    }

    public Repair withActed(boolean done) {
        return new Repair(node, reason, before, returns, resets, boot, done, byHand);
    }

    Repair asReboot() {
        return new Repair(node, reason, before, returns, List.of(), boot, false);
    }

    public boolean hasBooted(Node now) {
        return now.bootTime() != null && (boot == null || now.bootTime().isAfter(boot.plus(BOOT_JITTER)));
    }

    /** BootTime also moves when slurmctld is slow to take a registration, so it is noted again just before the reboot. */
    Repair withBootOf(Node now) {
        return new Repair(node, reason, before, returns, resets, now.bootTime(), acted, byHand);
    }

    /** Whether Slurm has a reboot in hand, or the node has had the one that was asked for. */
    public boolean rebootHasBegun(Node now) {
        String found = ServiceState.of(now).reason();
        return now.state().hasReboot()
                || (acted && hasBooted(now))
                || (found.startsWith(reason) ? found.substring(reason.length()) : found)
                        .matches(".*reboot (issued|complete|timed out).*");
    }

    /** Slurm adds its own words to the reason during a reboot and while slurmd is stopped, and replaces it if the node is late or comes back with fewer GPUs. */
    public boolean holds(Node now) {
        String found = ServiceState.of(now).reason();
        return now.isOutOfService()
                && (withoutSlurmsWords(found).equals(withoutSlurmsWords(reason))
                        || (reboots()
                                && acted
                                && (found.matches(
                                                "Node unexpectedly rebooted.*|Not responding|(.* : )?reboot timed out")
                                        || RolloutDrain.isGresMismatch(found))));
    }

    public boolean returns(Node now) {
        return returns && node.equals(now.name()) && holds(now);
    }

    /** Why the node is no longer this repair's. */
    public Optional<String> takenOver(Cluster cluster) {
        Optional<Node> now = cluster.node(node);
        return now.filter(this::holds).isPresent()
                ? Optional.empty()
                : Optional.of("It has been changed since, and is now "
                        + now.map(found -> ServiceState.of(found).describe()).orElse("not in the cluster")
                        + ", so it is left alone.");
    }

    /** Empty if the next part can run. */
    public Optional<String> awaited(Cluster cluster) {
        if (takenOver(cluster).isPresent()) {
            return Optional.empty();
        }
        Node now = cluster.node(node).orElseThrow();
        Occupancy left = Occupancy.of(cluster, List.of(now));
        if (!acted && !left.isEmpty()) {
            return Optional.of(left.names() + " on " + node + ". " + left.summary(cluster.readAt()) + ".");
        }
        // Slurm keeps the reboot flag until the node has registered valid.
        boolean isBack = hasBooted(now)
                && (!now.state().hasReboot() || now.state().has(NodeFlag.INVALID_REG))
                && !now.state().has(NodeFlag.NOT_RESPONDING);
        if (!acted || !reboots() || isBack || !rebootHasBegun(now)) {
            return Optional.empty();
        }
        return Optional.of(node + " to come back from its reboot."
                + (isOverdue(cluster) ? " Slurm's ResumeTimeout has passed, so look at the node's console." : ""));
    }

    /** Whether its reboot has outlasted ResumeTimeout. That is 60 s by default, so the node may well come back. */
    public boolean isOverdue(Cluster cluster) {
        return acted
                && cluster.node(node)
                        .filter(now ->
                                !hasBooted(now) && ServiceState.of(now).reason().endsWith("reboot timed out"))
                        .isPresent();
    }

    /** A reset or a reboot runs only on a node that is still held and empty. */
    public Optional<String> whyNotNow(Cluster cluster) {
        return takenOver(cluster).or(() -> awaited(cluster).map(jobs -> "It is not empty: " + jobs));
    }
}
