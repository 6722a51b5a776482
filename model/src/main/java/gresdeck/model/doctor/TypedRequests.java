package gresdeck.model.doctor;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.check.Finding;
import gresdeck.model.gpu.Card;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Partitions where a request gets whichever type is free, and the limit that admins try against that. */
final class TypedRequests {
    private TypedRequests() {}

    static void check(Exam exam) {
        for (Partition partition : exam.context.partitions()) {
            List<Node> nodes = exam.nodesOf(partition);
            if (TypeRequirement.typesOf(nodes).size() > 1 && exam.hasSettingsFor(Rule.UNTYPED_REQUESTS)) {
                untyped(exam, partition, nodes);
            }
        }
        if (exam.context.partitions().isEmpty()
                && TypeRequirement.typesOf(exam.gpuNodes).size() > 1) {
            exam.cannotCheck(Rule.UNTYPED_REQUESTS, List.of(), "The partitions' settings are not known.");
        }
        if (exam.settings().enforcesLimits()) {
            exam.facts
                    .limits()
                    .ifPresentOrElse(
                            limits -> limits.forEach(limit -> zero(exam, limit)),
                            () -> exam.cannotCheck(
                                    Rule.GPU_LIMIT_ZERO, List.of(), "The accounting database could not be asked."));
        }
    }

    private static boolean asks(Job job, boolean typed) {
        return job.requestedGres().stream().anyMatch(item -> item.isGpu() && (item.type() != null) == typed);
    }

    private static void untyped(Exam exam, Partition partition, List<Node> nodes) {
        List<Job> jobs = exam.cluster.jobs().stream()
                .filter(job -> (job.isPending() || job.isOnNodes())
                        && Words.items(job.partition()).contains(partition.name())
                        && asks(job, false))
                .toList();
        if (exam.settings().get("JobSubmitPlugins").contains("lua")) {
            if (!exam.facts.config().requiresTypes()) {
                exam.cannotCheck(
                        Rule.UNTYPED_REQUESTS,
                        List.of(),
                        "A job_submit.lua is loaded, and whether it requires a type is not known."
                                + (jobs.isEmpty() ? "" : " Untyped jobs are in the queue."));
            }
            return;
        }
        boolean twoVendors = nodes.stream()
                        .map(node -> exam.configs.get(node.name()))
                        .filter(Objects::nonNull)
                        .distinct()
                        .flatMap(config -> config.devices().stream())
                        .flatMap(device -> Card.Vendor.ofFile(device.file()).stream())
                        .distinct()
                        .count()
                > 1;
        exam.report(Diagnosis.of(
                        Rule.UNTYPED_REQUESTS,
                        twoVendors || !jobs.isEmpty() ? Finding.Severity.WARNING : Finding.Severity.NOTE,
                        Exam.names(nodes.stream()
                                .filter(node -> !node.gpus().isEmpty())
                                .toList()),
                        "In partition " + partition.name() + ", a request without a type gets any of "
                                + Words.some(TypeRequirement.typesOf(nodes), 8)
                                + (twoVendors ? ", from either vendor" : "")
                                + ". Limits on a type do not hold it back.",
                        "Require a type with a job_submit.lua, or hand out the weakest first. GrpTRES=gres/gpu=0 does not do it: that blocks typed requests too.")
                .about("partition " + partition.name())
                .shownBy(
                        jobs.isEmpty()
                                ? List.of()
                                : List.of("Without a type: " + new Occupancy(jobs, false).names() + "."))
                .byHand("gresdeck export job-submit DIR --partitions " + partition.name()));
    }

    /** A plain zero may be meant, so it takes a limit for a type beside it, or typed jobs that wait on it. */
    private static void zero(Exam exam, GroupLimit limit) {
        if (!Words.items(limit.tres()).contains("gres/gpu=0")) {
            return;
        }
        boolean allowsAType = GresText.parseRequest(limit.tres()).stream().anyMatch(GresItem::isGpu);
        List<Job> blocked = exam.cluster.jobs().stream()
                .filter(job -> job.isPending()
                        && asks(job, true)
                        && (limit.ofQos()
                                ? job.reason().equals("QOSGrpGRES")
                                        && limit.name().equals(job.request().get("QOS"))
                                : job.reason().equals("AssocGrpGRES")
                                        && job.owner().account().equals(limit.name())
                                        && (limit.user().isEmpty() || job.user().equals(limit.user()))))
                .toList();
        String whose = limit.ofQos()
                ? "qos " + limit.name()
                : limit.user().isEmpty()
                        ? "account " + limit.name()
                        : "user " + limit.user() + " account=" + limit.name();
        if (allowsAType || !blocked.isEmpty()) {
            exam.report(Diagnosis.of(
                            Rule.GPU_LIMIT_ZERO,
                            allowsAType ? Finding.Severity.ERROR : Finding.Severity.WARNING,
                            List.of(),
                            "The " + whose
                                    + " has GrpTRES=gres/gpu=0. A typed request counts towards gres/gpu too, so no GPU job of it ever starts.",
                            "Lift that limit, and require types with a job_submit.lua.")
                    .about(whose)
                    .shownBy(Stream.concat(
                                    Stream.of("GrpTRES=" + limit.tres()),
                                    Stream.of(blocked)
                                            .filter(jobs -> !jobs.isEmpty())
                                            .map(jobs -> "Waiting on it: " + new Occupancy(jobs, false).names() + "."))
                            .toList())
                    .byHand(
                            whose.matches("[\\w .=-]+")
                                    ? "sacctmgr modify " + whose + " set GrpTRES=gres/gpu=-1"
                                    : ""));
        }
    }
}
