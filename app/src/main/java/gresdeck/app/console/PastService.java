package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.connectors.history.HistoryStore;
import gresdeck.connectors.http.Prometheus;
import gresdeck.model.access.Profile;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.health.CardEvent;
import gresdeck.model.past.Moment;
import gresdeck.model.past.NodeTimeline;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.NodeEvent;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import gresdeck.model.usage.Series;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks back in time. Calls block. */
public final class PastService {
    private final Session session;
    private final Supplier<HistoryStore> store;

    PastService(Session session, Supplier<HistoryStore> store) {
        this.session = session;
        this.store = store;
    }

    public List<Period> spans() {
        return store.get().states().spans();
    }

    public Moment at(Instant time) {
        if (time.isAfter(session.timing().now())) {
            throw new BadInputException(Times.full(time) + " is in the future.");
        }
        if (session.profile().kind() == Profile.Kind.FILES) {
            throw new BadInputException("Saved output has no past. Name the cluster that was recorded.");
        }
        return store.get()
                .states()
                .at(time)
                .map(cluster -> new Moment(cluster, Moment.Source.RECORD, ""))
                .orElseGet(() -> Moment.inGap(
                        time,
                        session.reader().read(),
                        session.reader().ask(Sacct.query(time.minusSeconds(1), time.plusSeconds(1)))));
    }

    public NodeTimeline timeline(Cluster cluster, String name, Period period) {
        Node node = cluster.require(List.of(name)).get(0);
        List<Period> recorded =
                spans().stream().flatMap(span -> span.within(period).stream()).toList();
        List<Period> gaps = period.without(recorded).stream()
                .filter(gap -> gap.length().toSeconds() > session.profile().refreshSeconds() + 5)
                .toList();
        List<Cluster> frames = store.get().states().frames(name, period);
        Map<Integer, List<NodeTimeline.Bar>> held = new TreeMap<>();
        node.gpus()
                .forEach(gpu -> held.put(
                        gpu.index(),
                        NodeTimeline.bars(
                                frames,
                                recorded,
                                period,
                                then -> then.gpus().stream()
                                        .skip(gpu.index())
                                        .limit(1)
                                        .flatMap(one -> one.holders().stream())
                                        .map(holder -> Map.entry(
                                                holder.job().user(),
                                                holder.job().mention()))
                                        .toList())));
        List<NodeTimeline.Bar> outages = NodeTimeline.bars(
                frames,
                recorded,
                period,
                then -> then.isOutOfService()
                        ? List.of(Map.entry("", ServiceState.of(then).describe()))
                        : List.of());
        List<String> notes = new ArrayList<>();
        List<NodeTimeline.Event> events = new ArrayList<>(events(name, period));
        Map<String, SortedMap<Instant, Integer>> load = new TreeMap<>(NaturalOrder.NAMES);
        store.get()
                .readings()
                .of(name, period)
                .forEach((index, samples) -> samples.stream()
                        .filter(sample -> sample.load() >= 0)
                        .forEach(sample -> load.computeIfAbsent("IDX " + index, key -> new TreeMap<>())
                                .put(Instant.ofEpochSecond(sample.epochSecond()), sample.load())));
        try {
            session.prometheus().ifPresent(prometheus -> addFrom(prometheus, cluster, name, period, load, events));
        } catch (ExplainedException e) {
            notes.add(e.getMessage());
        }
        List<NodeTimeline.Bar> unrecorded = outagesIn(name, gaps, notes);
        unrecorded.forEach(outage -> events.add(
                new NodeTimeline.Event(outage.period().from(), false, name + " was " + outage.text() + ".")));
        events.sort(Comparator.comparing(NodeTimeline.Event::at));
        return new NodeTimeline(
                name,
                period,
                gaps,
                held,
                Stream.concat(outages.stream(), unrecorded.stream()).toList(),
                fromAccounting(name, gaps, notes),
                load,
                events,
                notes);
    }

    private List<NodeTimeline.Event> events(String node, Period period) {
        Stream<NodeTimeline.Event> faults = session.records().since(period.from()).stream()
                .filter(event -> event.node().equals(node) && event.kind() != CardEvent.Kind.CHANGE)
                .map(event -> new NodeTimeline.Event(event.at(), true, event.summary()));
        Stream<NodeTimeline.Event> changes = session.changes().history().entries().stream()
                .filter(entry -> !entry.started().isBefore(period.from()))
                .flatMap(entry -> entry.doneSteps().stream()
                        .filter(step ->
                                step.risk().changes() && step.nodesConcerned().contains(node))
                        .map(step -> new NodeTimeline.Event(
                                entry.started(), false, step.summary() + ", by " + entry.admin())));
        return Stream.concat(faults, changes)
                .filter(event -> !event.at().isAfter(period.until()))
                .distinct()
                .toList();
    }

    private void addFrom(
            Prometheus prometheus,
            Cluster cluster,
            String node,
            Period period,
            Map<String, SortedMap<Instant, Integer>> load,
            List<NodeTimeline.Event> events) {
        Map<String, Integer> indices = session.records().indices();
        Function<Series, String> card = series -> indices.containsKey(series.uuid())
                ? "IDX " + indices.get(series.uuid())
                : "nvidia-smi index " + series.gpu();
        for (Series series : prometheus.load(cluster, Optional.of(node), period)) {
            IntStream.range(0, series.values().size())
                    .filter(point -> !series.values().get(point).isNaN())
                    .forEach(point -> load.computeIfAbsent(card.apply(series), key -> new TreeMap<>())
                            .put(
                                    series.timeOf(point),
                                    Math.round(series.values().get(point))));
        }
        for (Series series : prometheus.xids(cluster, Optional.of(node), period)) {
            IntStream.range(1, series.values().size())
                    .filter(point -> series.values().get(point) > 0
                            && !series.values()
                                    .get(point)
                                    .equals(series.values().get(point - 1)))
                    .forEach(point -> events.add(new NodeTimeline.Event(
                            series.timeOf(point),
                            true,
                            "Prometheus shows Xid " + Math.round(series.values().get(point)) + " on "
                                    + card.apply(series) + ".")));
        }
    }

    private List<NodeTimeline.Bar> outagesIn(String node, List<Period> gaps, List<String> notes) {
        if (gaps.isEmpty()) {
            return List.of();
        }
        Period whole = new Period(gaps.get(0).from(), gaps.get(gaps.size() - 1).until());
        Answer<List<NodeEvent>> outages = session.reader()
                .ask(NodeEvent.text(whole, "Event=Node", "Nodes=" + node).map(NodeEvent::parse));
        notes.addAll(Words.nonEmpty(outages.whyUnknown()));
        return outages.value().orElse(List.of()).stream()
                .filter(outage -> outage.node().equals(node))
                .flatMap(outage -> gaps.stream()
                        .flatMap(gap -> outage.within(gap).stream())
                        .map(part -> new NodeTimeline.Bar(part, "", outage.describe() + ", from slurmdbd")))
                .toList();
    }

    private List<NodeTimeline.Bar> fromAccounting(String node, List<Period> gaps, List<String> notes) {
        if (gaps.isEmpty()) {
            return List.of();
        }
        Answer<List<Run>> runs = session.reader()
                .ask(Sacct.query(gaps.get(0).from(), gaps.get(gaps.size() - 1).until(), "-N", node));
        notes.addAll(Words.nonEmpty(runs.whyUnknown()));
        return runs.value().orElse(List.of()).stream()
                .filter(run -> run.nodes().contains(node))
                .flatMap(run -> gaps.stream()
                        .flatMap(gap -> new Period(run.start(), requireNonNullElse(run.end(), gap.until()))
                                .within(gap).stream())
                        .map(part -> new NodeTimeline.Bar(
                                part,
                                run.user(),
                                "job " + run.label() + " (" + run.user() + ")"
                                        + (run.endedByNodeFailure() ? ", ended by a node's failure" : ""))))
                .toList();
    }

    /** What has changed since an earlier time, in a few words each. The nodes are compared with the last reading that was recorded by then, or else the first. */
    public List<String> changesSince(Instant earlier, Cluster now) {
        Optional<Cluster> then = ClusterReader.ifPossible(() -> spans().stream()
                        .filter(span -> span.from().isBefore(earlier))
                        .reduce((first, later) -> later)
                        .or(() -> spans().stream().findFirst())
                        .flatMap(span -> store.get()
                                .states()
                                .at(Collections.max(
                                        List.of(span.from(), Collections.min(List.of(span.until(), earlier)))))))
                .flatMap(found -> found);
        Map<Boolean, List<String>> moved = now.nodes().stream()
                .filter(node -> then.flatMap(old -> old.node(node.name()))
                        .filter(old -> old.isOutOfService() != node.isOutOfService())
                        .isPresent())
                .collect(Collectors.partitioningBy(Node::isOutOfService, mapping(Node::name, toList())));
        BiFunction<Boolean, String, String> nodes =
                (out, verb) -> moved.getOrDefault(out, List.of()).isEmpty()
                        ? ""
                        : Words.shortened(Hostlist.fold(moved.getOrDefault(out, List.of())), 30) + verb;
        return Words.nonEmpty(nodes.apply(true, " left service"), nodes.apply(false, " returned to service"));
    }
}
