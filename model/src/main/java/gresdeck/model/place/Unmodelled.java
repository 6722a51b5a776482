package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.fact.Answer;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what an answer would depend on that is not read or not modelled. Each method returns a sentence, if there is one. */
final class Unmodelled {
    private static final String LARGE_SEGMENT = "A segment that is larger than a base block is not modelled.";

    private Unmodelled() {}

    /** These can change any outcome. */
    static Optional<String> inRequest(Pool pool, Request request) {
        List<String> parts = Stream.of(
                        request.options.keySet().stream()
                                .filter(SubmitOptions::isUnmodelled)
                                .map(name -> "--" + name),
                        partlyModelled(pool, request).stream(),
                        request.demands.stream()
                                .filter(demand -> !demand.isGpu()
                                        && !demand.isShared()
                                        && pool.gresKinds().contains(demand.name()))
                                .map(demand -> "how much " + demand.what() + " is in use"))
                .flatMap(words -> words)
                .map(Words::printable)
                .toList();
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of("It depends on what Gresdeck does not model: " + String.join(", ", parts) + ".");
    }

    private static List<String> partlyModelled(Pool pool, Request request) {
        return Words.nonEmpty(
                request.get("exclusive").matches("|user|topo") ? "" : "--exclusive=" + request.get("exclusive"),
                request.get("distribution").matches("(?i)(|\\*|block|cyclic)(:(\\*|block|f?cyclic)){0,2}")
                        ? ""
                        : "--distribution=" + request.get("distribution"),
                request.tasksPerCore > 1
                                && (request.gpus(Request.Per.TASK) > 0
                                        || Stream.of(pool.resources)
                                                .anyMatch(free -> free.threads > request.tasksPerCore))
                        ? "--ntasks-per-core=" + request.tasksPerCore
                        : "",
                request.segment > 0
                                && (!request.required.isEmpty()
                                        || request.minNodes != request.maxNodes
                                        || request.minNodes == 0)
                        ? "--segment with --nodelist, or without a fixed number of nodes"
                        : "",
                Words.items(request.get("gres-flags")).stream()
                                .anyMatch(
                                        flag -> !flag.matches(
                                                "enforce-binding|one-task-per-sharing|multiple-tasks-per-sharing|allow-task-sharing"))
                        ? "--gres-flags=" + request.get("gres-flags")
                        : "",
                request.has(SubmitOptions.SCRIPT)
                        ? "the #SBATCH lines inside " + request.get(SubmitOptions.SCRIPT)
                        : "",
                request.has(SubmitOptions.PLUGIN_OPTION)
                        ? request.get(SubmitOptions.PLUGIN_OPTION)
                                + ", which Slurm refuses unless a SPANK plugin adds it"
                        : "",
                request.has(SubmitOptions.HETEROGENEOUS) ? "the further parts of a heterogeneous job" : "",
                request.constraint.hasOtherBrackets() ? "these brackets in --constraint" : "",
                request.has("licenses") && !Licences.areKnown(pool, request)
                        ? "--licenses=" + request.get("licenses")
                        : "");
    }

    /** A plugin acts when a job is submitted, so this does not apply to one that is in the queue. */
    static Optional<String> inPlugins(RunningConfig config) {
        return config.submitPlugins().stream()
                .findFirst()
                .map(key -> "A " + (key.startsWith("Job") ? "job_submit" : "cli_filter") + " plugin ("
                        + Words.printable(config.get(key)) + ") may change or refuse the request.");
    }

    /** Saved output may lack a file, while the rest of it shows that the file matters. */
    static Optional<String> inPartialInput(Pool pool) {
        Cluster cluster = pool.cluster;
        boolean lacksConfig = cluster.config().get("SelectType").isEmpty()
                && cluster.jobs().stream().anyMatch(job -> job.isPending() && WaitReasons.isLimit(job.reason()));
        boolean lacksReservations = cluster.context().reservations().isEmpty()
                && cluster.jobs().stream()
                        .anyMatch(job ->
                                job.isPending() && job.reason().matches("Reservation|.*Reserved for maintenance"));
        return Words.nonEmpty(
                        lacksConfig
                                ? "Limits hold jobs here, and the settings that say how are not known. Add"
                                        + " the output of 'scontrol show config'."
                                : "",
                        lacksReservations
                                ? "Jobs wait for a reservation here, and the reservations are not known. Add"
                                        + " the output of 'scontrol show reservation'."
                                : "")
                .stream()
                .findFirst();
    }

    /** These matter only for a job that would otherwise start on these nodes. */
    static Optional<String> ofStart(Pool pool, JobNeeds needs, Placement placement) {
        List<String> nodes =
                placement.allocations().stream().map(Allocation::node).toList();
        RunningConfig config = pool.cluster.config();
        String select =
                Words.lower(config.get("SelectTypeParameters") + "," + needs.partition.setting("SelectTypeParameters"));
        return Words.nonEmpty(
                        topology(pool, needs),
                        nodes.size() > 1 && (needs.request.has("contiguous") || needs.request.has("spread-job"))
                                ? "--contiguous and --spread-job are not modelled for several nodes."
                                : "",
                        needs.request.has("spread-job") && needs.maxNodes > 1 ? "--spread-job is not modelled." : "",
                        needs.maxCpusPerSocket > 0
                                        && nodes.stream()
                                                .flatMap(node -> pool.cluster.jobsOn(node).stream())
                                                .anyMatch(job -> job.partition().equals(needs.partition.name()))
                                ? "How much of MaxCPUsPerSocket the partition's running jobs use is not modelled."
                                : "",
                        select.contains("cr_socket") ? "CR_Socket is not modelled." : "",
                        needs.partition.isOn("ExclusiveUser")
                                        || needs.partition.isOn("ExclusiveTopo")
                                        || needs.partition.setting("Exclusive").matches("USER|TOPO")
                                        || config.get("MCSParameters").matches("(.*,)?select.*")
                                ? "Nodes are kept to one user, group or switch here, which is not modelled."
                                : "",
                        nodes.stream()
                                .flatMap(node -> pool.cluster.jobsOn(node).stream())
                                .filter(job -> (job.field("OverSubscribe") + job.field("Exclusive")).contains("MCS"))
                                .findFirst()
                                .map(job -> "The " + job.mention()
                                        + " keeps its nodes to its own group, which is not modelled.")
                                .orElse(""),
                        nodes.stream()
                                .flatMap(node -> pool.cluster.reservationsOn(node).stream())
                                .filter(reservation -> reservation.settings().containsKey("CoreIDs")
                                        && reservation
                                                .startsIn(pool.now)
                                                .flatMap(wait -> needs.time.map(limit -> limit.compareTo(wait) > 0))
                                                .orElse(true))
                                .findFirst()
                                .map(reservation -> "The reservation " + Words.printable(reservation.name())
                                        + " holds single cores there, which is not modelled.")
                                .orElse(""))
                .stream()
                .findFirst();
    }

    private static String topology(Pool pool, JobNeeds needs) {
        RunningConfig config = pool.cluster.config();
        Answer<Topology> topology = pool.facts.topologyOf(needs.partition);
        Optional<SwitchTree> tree = pool.tree(needs.partition);
        boolean fromYaml =
                pool.facts.hasYaml() || !needs.partition.setting("Topology").matches("|default");
        Optional<Topology.Kind> kind = topology.value().map(Topology::kind);
        Optional<BlockLayout> blocks = pool.blocks(needs.partition);
        if (blocks.isPresent()) {
            return !blocks.get().knowsSizes() && needs.maxNodes > 1
                    ? "Nodes are chosen by block, and BlockSizes is not known."
                    : hasLargeSegment(pool, needs)
                            ? LARGE_SEGMENT
                            : config.get("TopologyParam").matches("(?i).*BlockAsNodeRank.*")
                                    ? "TopologyParam=BlockAsNodeRank is not modelled."
                                    : "";
        }
        if (tree.isEmpty()) {
            if (fromYaml ? kind.equals(Optional.of(Topology.Kind.FLAT)) : !Topology.isConfigured(config)) {
                return "";
            }
            boolean unread =
                    fromYaml ? kind.isEmpty() : config.get("TopologyPlugin").matches(".*(tree|block)");
            String plugin = fromYaml ? "this kind of topology" : Words.printable(config.get("TopologyPlugin"));
            return unread
                    ? "Nodes are chosen by topology, and the switches are not known. " + topology.whyUnknown()
                    : "Placement under " + plugin + " is not modelled.";
        }
        return config.get("TopologyParam").matches("(?i).*(Dragonfly|TopoOptional).*")
                ? "TopologyParam=" + Words.printable(config.get("TopologyParam")) + " is not modelled."
                : tree.get().hasSharedBranches && needs.maxNodes > 1
                        ? "A topology in which a node or switch has several parents is not modelled."
                        : "";
    }

    static boolean hasLargeSegment(Pool pool, JobNeeds needs) {
        return pool.blocks(needs.partition)
                .filter(blocks -> blocks.knowsSizes() && needs.request.segment > blocks.base())
                .isPresent();
    }

    /** From 24.05 a waiting job can have a --segment, and only from 25.05 does Slurm show it. */
    static boolean mayHideSegment(Pool pool, JobNeeds needs) {
        return needs.version.atLeast(24, 5)
                && !needs.version.atLeast(25, 5)
                && needs.minNodes > 1
                && pool.blocks(needs.partition).isPresent();
    }

    /** These matter only for a job that finds no room. */
    static Optional<String> ofWait(Pool pool, JobNeeds needs) {
        String sharing = needs.partition.setting("OverSubscribe");
        return Words.nonEmpty(
                        sharing.matches("FORCE(:([2-9]|\\d\\d+))?")
                                        || (sharing.startsWith("YES") && needs.request.has("oversubscribe"))
                                ? "It may share CPUs with running jobs (OverSubscribe=" + sharing
                                        + "), which is not modelled."
                                : "",
                        needs.request.minTime.isPresent() && !needs.reserved.isEmpty()
                                ? "With --time-min it may start with a shorter limit, which is not modelled."
                                : "",
                        hasLargeSegment(pool, needs) ? LARGE_SEGMENT : "",
                        needs.request.has("immediate") ? "With --immediate it fails instead of waiting." : "",
                        pool.cluster.context().reservations().stream()
                                .filter(reservation -> reservation
                                        .settings()
                                        .getOrDefault("Flags", "")
                                        .matches(
                                                reservation.name().equals(needs.request.get("reservation"))
                                                        ? ".*(FLEX|ANY_NODES).*"
                                                        : ".*MAGNETIC.*"))
                                .findFirst()
                                .map(reservation ->
                                        "The flags of the reservation " + Words.printable(reservation.name())
                                                + " may let it start, and are not modelled.")
                                .orElse(""))
                .stream()
                .findFirst();
    }
}
