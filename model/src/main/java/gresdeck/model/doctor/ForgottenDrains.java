package gresdeck.model.doctor;

import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Empty nodes that were drained days ago. */
final class ForgottenDrains {
    private static final Duration FORGOTTEN_AFTER = Duration.ofDays(3);

    private ForgottenDrains() {}

    static void check(RuleContext context) {
        Map<Reason, List<Node>> byReason = new LinkedHashMap<>();
        for (Node node : context.cluster.nodes()) {
            Reason reason = node.reason();
            // Slurm refuses to undrain an invalid node.
            if (node.state().isDrained()
                    && !node.state().has(NodeFlag.INVALID_REG)
                    && !node.state().isBusy()
                    && reason != null) {
                byReason.computeIfAbsent(reason, key -> new ArrayList<>()).add(node);
            }
        }
        byReason.forEach((reason, nodes) -> check(context, reason, nodes));
    }

    private static void check(RuleContext context, Reason reason, List<Node> nodes) {
        List<String> names = Node.names(nodes);
        Instant now = context.cluster.readAt();
        if (reason.time() == null) {
            context.cannotCheck(Rule.FORGOTTEN_DRAIN, names, "Slurm does not say when it was drained.");
        } else if (reason.time().plus(FORGOTTEN_AFTER).isBefore(now)) {
            String setBy = reason.user() == null ? "" : ", set by " + reason.user();
            String message = Words.shortened(Hostlist.fold(names), 120) + ": drained " + Times.ago(reason.time(), now)
                    + " for " + Words.quoted(reason.text()) + ", and no job is left.";
            String advice =
                    "If the cause has been dealt with, undrain. If not, a fresh reason shows that someone is on it.";
            context.report(Rule.FORGOTTEN_DRAIN
                    .warning(names, message, advice)
                    .affecting(RuleContext.gpus(nodes, gpu -> true))
                    .withEvidence(List.of("Reason: " + reason.text() + setBy + "."))
                    .fixedBy(Optional.of(new UndrainRequest(names))));
        }
    }
}
