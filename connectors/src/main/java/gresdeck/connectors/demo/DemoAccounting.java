package gresdeck.connectors.demo;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Qos;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The demo's accounts, QOS, priorities and switches. The resources beside this class hold them as Slurm prints them. */
final class DemoAccounting {
    static final Map<String, String> SETTINGS = Map.of(
            "AccountingStorageType",
            "accounting_storage/slurmdbd",
            "AccountingStorageEnforce",
            "associations,limits,qos",
            "PriorityType",
            "priority/multifactor",
            "PriorityWeightFairShare",
            "10000",
            "PriorityWeightQOS",
            "100000",
            "PreemptType",
            "preempt/qos",
            "PreemptMode",
            "REQUEUE",
            "TopologyPlugin",
            "topology/tree",
            "SLURM_VERSION",
            "24.11.5");

    static final SchedulerFacts FACTS = SchedulerFacts.read(new Query.Source() {
        @Override
        public <T> Answer<T> get(Query<T> query) {
            return text(query).map(query.parser());
        }
    });

    private static final Accounting ACCOUNTING = FACTS.accounting().value().orElseThrow();
    private static final Map<String, String> QOS_BY_JOB_NAME = Map.of(
            "ablation",
            "scavenger",
            "nerf",
            "scavenger",
            "course-lab",
            "course",
            "eval-suite",
            "high",
            "deadline-run",
            "high");

    private DemoAccounting() {}

    static Answer<String> text(Query<?> query) {
        return DemoAccounting.class.getResource(query.file()) == null
                ? Answer.unknown("The demo has no " + query.file() + ".")
                : Answer.of(Resources.text(DemoAccounting.class, query.file()));
    }

    static List<String> users() {
        return ACCOUNTING.associations().stream()
                .map(Association::user)
                .filter(user -> !user.matches("|admin"))
                .toList();
    }

    static Job.Owner owner(String user) {
        return new Job.Owner(
                user, ACCOUNTING.association(user, "", "").orElseThrow().account());
    }

    /** The job's request with the fields that slurmctld would add. */
    static Map<String, String> completed(Map<String, String> request, String name, String user) {
        Qos qos = ACCOUNTING.qos(QOS_BY_JOB_NAME.getOrDefault(name, "normal")).orElseThrow();
        long nodes = Long.parseLong(request.getOrDefault("NumNodes", "1"));
        Map<String, Long> tres = new TreeMap<>(Map.of(Tres.NODE, nodes));
        for (GresItem item : GresText.parseRequest(request.getOrDefault("TresPerNode", ""))) {
            Stream.concat(Stream.of(""), Stream.ofNullable(item.type()).map(":"::concat))
                    .forEach(type -> tres.merge("gres/" + item.name() + type, nodes * item.count(), Long::sum));
        }
        Map<String, String> fields = new HashMap<>(request);
        fields.put("QOS", qos.name());
        fields.put("TRES", tres.entrySet().stream().map(Object::toString).collect(joining(",")));
        fields.put(
                "Priority",
                Long.toString(100 * qos.priority()
                        + Math.round(10_000
                                * ACCOUNTING.fairShare(
                                        ACCOUNTING.association(user, "", "").orElseThrow()))));
        return Map.copyOf(fields);
    }
}
