package gresdeck.connectors.demo;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.Qos;
import gresdeck.model.change.limit.SetLimits;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.queue.SchedulerFacts;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The demo's answers about accounting, with the limits as the admin has edited them. */
final class DemoLimits {
    private volatile SchedulerFacts facts = DemoAccounting.FACTS;

    SchedulerFacts facts() {
        return facts;
    }

    void apply(SetLimits step) {
        facts = facts.with(accounting().with(step.target(), step.after(), true));
    }

    private Accounting accounting() {
        return facts.accounting().value().orElseThrow();
    }

    Answer<String> text(Query<?> query) {
        Accounting now = accounting();
        if (query.equals(Accounting.QOS)) {
            return Answer.of(table(
                    "Name|Priority|Preempt|PreemptMode|Flags|UsageFactor",
                    now.allQos(),
                    qos -> String.join(
                            "|",
                            qos.name(),
                            Long.toString(qos.priority()),
                            String.join(",", qos.preempts()),
                            qos.preemptMode(),
                            String.join(",", qos.flags()),
                            Double.toString(qos.usageFactor())),
                    Qos::limits));
        }
        return !query.equals(Accounting.ASSOCIATIONS) && !query.equals(Accounting.OWN_LIMITS)
                ? DemoAccounting.text(query)
                : Answer.of(table(
                        "Account|User|QOS|Def QOS",
                        now.associations(),
                        one -> String.join(
                                "|", one.account(), one.user(), String.join(",", one.qos()), one.defaultQos()),
                        query.equals(Accounting.OWN_LIMITS) ? now::ownLimits : Association::limits));
    }

    private static <T> String table(
            String headings, Collection<T> owners, Function<T, String> cells, Function<T, List<Limit>> limits) {
        return headings
                + Stream.of(LimitKind.values()).map(kind -> "|" + kind.column).collect(joining()) + "\n"
                + owners.stream()
                        .map(owner -> cells.apply(owner)
                                + Stream.of(LimitKind.values())
                                        .map(kind -> "|"
                                                + limits.apply(owner).stream()
                                                        .filter(limit -> limit.kind() == kind)
                                                        .map(limit -> (kind.isPerTres() ? limit.tres() + "=" : "")
                                                                + limit.value())
                                                        .collect(joining(",")))
                                        .collect(joining())
                                + "\n")
                        .collect(joining());
    }
}
