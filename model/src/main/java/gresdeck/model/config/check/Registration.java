package gresdeck.model.config.check;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node whose registration slurmctld refused, and what the reason that it gave says of the cause. */
public record Registration(Node node, String reason, Cause cause) {
    public static final String RULE = "invalid-node";

    /** In the order in which they are tried. */
    public enum Cause {
        CORES(
                "socket boundaries|GRES core specification",
                "Make Cores in gres.conf name whole sockets, or correct the node's sockets in slurm.conf."),
        LINKS(
                "Invalid GRES Links",
                "Give Links in gres.conf one number for each GPU. Under AutoDetect, list all the GPUs in Gres=."),
        GRES_IN_USE(
                "gres/.*changed and jobs are using them",
                "Take the change of its GRES back, or wait until its jobs have ended."),
        NO_GPUS(
                "gres/gpu count (reported lower[^(]*|too low )\\(0 <",
                "slurmd reported no GPU at all. See that gres.conf has a File for each, or that AutoDetect"
                        + " and the driver work: slurmd -G."),
        FEWER_GPUS(
                "gres/gpu count (reported lower|too low)",
                "Compare 'slurmd -G' on the node with Gres= in slurm.conf, and with its gres.conf."),
        GRES(
                "gres/.*(count (reported lower|too low)|reported but not configured)",
                "Make the types and counts in Gres= and gres.conf agree. 'slurmd -G' shows what the node reports."),
        MEMORY(
                "Low RealMemory",
                "Compare RealMemory in slurm.conf with 'slurmd -C' on the node. Lower it, or look for failed memory."),
        CPUS(
                "Low (socket\\*|CPUs)",
                "Compare the sockets, cores and threads in slurm.conf with 'slurmd -C' on the node."),
        DISK("Low TmpDisk", "Lower TmpDisk in slurm.conf, or see that TmpFS is mounted."),
        /** Also where an earlier reason stands, which Slurm does not replace. */
        UNKNOWN(
                "",
                "slurmctld's log names the cause. Compare 'slurmd -C' and 'slurmd -G' on the node with"
                        + " slurm.conf and gres.conf.");

        private final Pattern pattern;
        private final String advice;

        Cause(String pattern, String advice) {
            this.pattern = Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
            this.advice = advice;
        }
    }

    /** Up to 20.11 there is no INVALID_REG, and only the reason tells. */
    public static Optional<Registration> refused(Node node) {
        Reason reason = node.reason();
        String text = reason == null ? "" : reason.text();
        Cause cause = Stream.of(Cause.values())
                .filter(one -> one.pattern.matcher(text).find())
                .findFirst()
                .orElseThrow();
        return node.state().has(NodeFlag.INVALID_REG) || (node.isOutOfService() && cause != Cause.UNKNOWN)
                ? Optional.of(new Registration(node, text, cause))
                : Optional.empty();
    }

    /** The invalid nodes for which the check of the files has no explanation. */
    public static List<Finding> unexplained(Cluster cluster, List<Finding> faults) {
        return Finding.merged(cluster.nodes().stream()
                .flatMap(node -> refused(node).stream())
                .filter(refused -> refused.isInvalid() && faults.stream().noneMatch(refused::isExplainedBy))
                .map(Registration::finding)
                .toList());
    }

    public boolean isInvalid() {
        return node.state().has(NodeFlag.INVALID_REG);
    }

    /** The check's errors for a node are all about its GRES. */
    public boolean isExplainedBy(Finding fault) {
        return fault.isError()
                && fault.nodes().contains(node.name())
                && cause != Cause.MEMORY
                && cause != Cause.CPUS
                && cause != Cause.DISK;
    }

    /** A node that is no longer marked invalid may only lack its undrain, so that is a warning. */
    public Finding finding() {
        String said = reason.isEmpty()
                ? "It gives no reason."
                : "Its reason: " + Words.printable(Words.shortened(reason.strip(), 300));
        return new Finding(
                RULE,
                isInvalid() ? Finding.Severity.ERROR : Finding.Severity.WARNING,
                List.of(node.name()),
                "",
                0,
                (isInvalid()
                                ? "Slurm has made the node invalid. "
                                : "Slurm took the node out of service when it registered. ")
                        + said,
                cause.advice + " Then restart slurmd and undrain the node.");
    }
}
