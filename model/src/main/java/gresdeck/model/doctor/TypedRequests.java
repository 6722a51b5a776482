package gresdeck.model.doctor;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.Qos;
import gresdeck.model.accounting.Tres;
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
import java.util.Optional;

/** Partitions where an untyped request gets any GPU type, and the GrpTRES limit that fails to prevent it. */
final class TypedRequests {
    private TypedRequests() {}

    static void check(RuleContext context) {
        for (Partition partition : context.partitions()) {
            List<Node> nodes = context.cluster.nodesIn(partition);
            if (TypeRequirement.typesOf(nodes).size() > 1 && context.hasSettingsFor(Rule.UNTYPED_REQUESTS)) {
                checkUntypedRequests(context, partition, nodes);
            }
        }
        if (context.partitions().isEmpty()
                && TypeRequirement.typesOf(context.gpuNodes).size() > 1) {
            context.cannotCheck(Rule.UNTYPED_REQUESTS, List.of(), "The partitions' settings are not known.");
        }
        if (context.settings().enforcesLimits()) {
            Optional<List<LimitOwner>> limits = context.input.limits();
            limits.orElse(List.of()).forEach(limit -> checkZeroLimit(context, limit));
            if (limits.isEmpty()) {
                context.cannotCheck(Rule.GPU_LIMIT_ZERO, List.of(), "The accounting database could not be asked.");
            }
        }
    }

    private static boolean asksForGpu(Job job, boolean typed) {
        return job.requestedGres().stream().anyMatch(item -> item.isGpu() && (item.type() != null) == typed);
    }

    private static String jobList(String label, List<Job> jobs) {
        return jobs.isEmpty() ? "" : label + new Occupancy(jobs, false).names() + ".";
    }

    private static void checkUntypedRequests(RuleContext context, Partition partition, List<Node> nodes) {
        List<Job> jobs = context.cluster.jobs().stream()
                .filter(job -> (job.isPending() || job.isOnNodes())
                        && job.namesPartition(partition.name())
                        && asksForGpu(job, false))
                .toList();
        if (context.settings().get("JobSubmitPlugins").contains("lua")) {
            if (!context.input.config().requiresTypes()) {
                context.cannotCheck(
                        Rule.UNTYPED_REQUESTS,
                        List.of(),
                        "A job_submit.lua is loaded, and whether it requires a type is not known."
                                + (jobs.isEmpty() ? "" : " Untyped jobs are in the queue."));
            }
            return;
        }
        List<Node> gpuNodes =
                nodes.stream().filter(node -> !node.gpus().isEmpty()).toList();
        boolean twoVendors = nodes.stream()
                        .map(node -> context.configs.get(node.name()))
                        .filter(Objects::nonNull)
                        .distinct()
                        .flatMap(config -> config.deviceFiles().stream())
                        .flatMap(file -> Card.Vendor.ofFile(file).stream())
                        .distinct()
                        .count()
                > 1;
        String message = "In partition " + partition.name() + ", a request without a type gets any of "
                + Words.some(TypeRequirement.typesOf(nodes), 8)
                + (twoVendors ? ", from either vendor" : "")
                + ". Limits on a type do not hold it back.";
        String advice = "Require a type with a job_submit.lua, or hand out the weakest first. GrpTRES=gres/gpu=0"
                + " does not do it: that blocks typed requests too.";
        context.report(Diagnosis.of(
                        Rule.UNTYPED_REQUESTS,
                        twoVendors || !jobs.isEmpty() ? Finding.Severity.WARNING : Finding.Severity.NOTE,
                        Node.names(gpuNodes),
                        message,
                        advice)
                .about(partition)
                .withEvidence(Words.nonEmpty(jobList("Without a type: ", jobs)))
                .withSnippet("gresdeck export job-submit DIR --partitions " + partition.name()));
    }

    /** gres/gpu=0 alone may be intended. It is reported only beside a typed limit, or if it blocks typed jobs. */
    private static void checkZeroLimit(RuleContext context, LimitOwner limited) {
        List<Limit> gpuLimits = limited.limits().stream()
                .filter(limit -> limit.kind() == LimitKind.GRP_TRES && limit.isAboutGpus())
                .toList();
        if (!gpuLimits.contains(new Limit(LimitKind.GRP_TRES, Tres.GPU, 0))) {
            return;
        }
        boolean allowsAType = gpuLimits.stream().anyMatch(limit -> limit.value() > 0);
        List<Job> blocked = context.cluster.jobs().stream()
                .filter(job -> job.isPending() && asksForGpu(job, true) && isHeldBy(limited, job))
                .toList();
        String owner = sacctmgrName(limited);
        if (allowsAType || !blocked.isEmpty()) {
            String message = "The " + owner
                    + " has GrpTRES=gres/gpu=0. A typed request counts towards gres/gpu too, so no GPU job of"
                    + " it ever starts.";
            String advice = "Lift that limit, and require types with a job_submit.lua.";
            context.report(Diagnosis.of(
                            Rule.GPU_LIMIT_ZERO,
                            allowsAType ? Finding.Severity.ERROR : Finding.Severity.WARNING,
                            List.of(),
                            message,
                            advice)
                    .about(owner)
                    .withEvidence(Words.nonEmpty(
                            "GrpTRES="
                                    + gpuLimits.stream()
                                            .map(limit -> limit.tres() + "=" + limit.value())
                                            .collect(joining(",")),
                            jobList("Waiting on it: ", blocked)))
                    .withSnippet(
                            owner.matches("[\\w .=-]+")
                                    ? "sacctmgr modify " + owner + " set GrpTRES=gres/gpu=-1"
                                    : ""));
        }
    }

    private static boolean isHeldBy(LimitOwner limited, Job job) {
        return limited instanceof Association association
                ? job.reason().equals("AssocGrpGRES")
                        && job.owner().account().equals(association.account())
                        && (association.user().isEmpty() || job.user().equals(association.user()))
                : job.reason().equals("QOSGrpGRES") && ((Qos) limited).name().equals(job.field("QOS"));
    }

    private static String sacctmgrName(LimitOwner limited) {
        if (limited instanceof Association association) {
            return association.user().isEmpty()
                    ? "account " + association.account()
                    : "user " + association.user() + " account=" + association.account();
        }
        return "qos " + ((Qos) limited).name();
    }
}
