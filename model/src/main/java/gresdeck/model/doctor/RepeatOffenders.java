package gresdeck.model.doctor;

import gresdeck.model.health.CardEvent;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Cards and jobs whose errors keep coming back. A burst counts once. */
final class RepeatOffenders {
    private static final int OFTEN = 3;

    private RepeatOffenders() {}

    static void check(RuleContext context) {
        List<CardEvent> events = context.input.cards().events().stream()
                .filter(event -> context.cluster.node(event.node()).isPresent())
                .toList();
        Map<String, List<CardEvent>> byJob = new TreeMap<>();
        events.stream()
                .filter(event -> event.kind() == CardEvent.Kind.JOB)
                .forEach(event -> event.jobs()
                        .forEach(job -> byJob.computeIfAbsent(job, key -> new ArrayList<>())
                                .add(event)));
        byJob.forEach((job, own) -> {
            if (own.size() >= OFTEN) {
                report(
                        context,
                        job,
                        own,
                        "The " + job + " caused errors " + own.size() + " times, on "
                                + Words.count(
                                        own.stream()
                                                .map(CardEvent::uuid)
                                                .distinct()
                                                .count(),
                                        "card") + ".",
                        "Tell its owner. The cards are not to blame.");
            }
        });
        events.stream()
                .collect(Collectors.groupingBy(CardEvent::uuid, TreeMap::new, Collectors.toList()))
                .forEach((uuid, own) -> checkCard(context, uuid, own));
    }

    private static void checkCard(RuleContext context, String uuid, List<CardEvent> events) {
        List<CardEvent> own = events.stream()
                .filter(event -> event.kind() == CardEvent.Kind.CARD)
                .toList();
        List<CardEvent> ofJobs = events.stream()
                .filter(event ->
                        event.kind() == CardEvent.Kind.JOB && !event.jobs().isEmpty())
                .toList();
        // One user's program may fail on any card, so it takes several users to cast doubt on the card.
        long users = ofJobs.stream()
                .map(event -> event.jobs().get(0).replaceFirst(".*\\(", ""))
                .distinct()
                .count();
        if (own.size() >= OFTEN) {
            report(
                    context,
                    uuid,
                    own,
                    "This card has failed " + own.size() + " times in " + Times.span(DoctorInput.Cards.RECENT) + ".",
                    "Send its record to the vendor.");
        } else if (users >= OFTEN) {
            report(
                    context,
                    uuid,
                    ofJobs,
                    "The jobs of " + users + " users had errors on this card.",
                    "Drain the node, and verify it with dcgmi diag.");
        }
    }

    private static void report(
            RuleContext context, String subject, List<CardEvent> events, String message, String advice) {
        context.report(Rule.REPEAT_OFFENDER
                .warning(events.stream().map(CardEvent::node).distinct().toList(), message, advice)
                .about(subject)
                .withEvidence(events.subList(Math.max(0, events.size() - 10), events.size()).stream()
                        .map(event -> Times.clock(event.at(), context.cluster.readAt()) + " on " + event.node() + ": "
                                + event.sentence())
                        .toList()));
    }
}
