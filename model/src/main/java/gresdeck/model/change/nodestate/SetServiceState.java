package gresdeck.model.change.nodestate;

import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drains, undrains, resumes or sets down nodes that are all in the same state. */
public record SetServiceState(List<String> nodes, ServiceState before, ServiceState after) implements Step {
    @Override
    public String summary() {
        return Hostlist.fold(nodes) + ": " + before.describe() + " → " + after.describe();
    }

    @Override
    public List<String> takesOut() {
        return after.isDrained() ? nodes : List.of();
    }

    @Override
    public UserRights.Level needsLevel() {
        return UserRights.Level.ADMINISTRATOR;
    }

    @Override
    public boolean returnsNodes() {
        return after.equals(ServiceState.IN_SERVICE);
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return updates().stream()
                .map(update -> cluster.scontrol(
                        Stream.concat(Stream.of("update", "NodeName=" + Hostlist.fold(nodes)), update.stream())
                                .toList()))
                .toList();
    }

    private List<List<String>> updates() {
        // scontrol takes one double quote off each end of a reason.
        String text = after.reason();
        String reason = "Reason=" + (text.startsWith("\"") || text.endsWith("\"") ? '"' + text + '"' : text);
        List<List<String>> updates = new ArrayList<>();
        if (before.down() && !after.down()) {
            updates.add(List.of("State=RESUME"));
        } else {
            if (after.down() && !before.down()) {
                updates.add(List.of("State=DOWN", reason));
            }
            if (!after.isDrained() && before.isDrained()) {
                updates.add(List.of("State=UNDRAIN"));
            }
        }
        if (after.isDrained()) {
            updates.add(List.of("State=" + after.flag(), reason));
        } else if (after.down() && before.down() && !text.equals(before.reason())) {
            updates.add(List.of(reason));
        }
        return updates;
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            NodesByText problems = new NodesByText();
            boolean unchanged = true;
            for (String name : nodes) {
                Optional<ServiceState> now = cluster.node(name).map(ServiceState::of);
                unchanged &= now.equals(Optional.of(before));
                if (!now.equals(Optional.of(after))) {
                    problems.add(
                            name,
                            "read back as " + now.map(ServiceState::describe).orElse("missing") + ".");
                }
            }
            return Verdict.of(String.join(" ", problems.sentences()), unchanged);
        });
    }

    /** A node is changed only if it is still as the plan found it. */
    @Override
    public Recheck recheck(LastCheck now) {
        Optional<String> broken = DrainedCheck.broken(RequireEmpty.class, now);
        if (broken.isPresent()) {
            return Recheck.unless(broken, this);
        }
        Map<String, Node> fresh = now.nodes(nodes);
        List<String> unchanged = new ArrayList<>();
        Map<String, List<String>> byWhatOthersDid = new TreeMap<>();
        for (String name : nodes) {
            Optional<Node> node = Optional.ofNullable(fresh.get(name));
            Optional<ServiceState> found = node.map(ServiceState::of);
            if (found.equals(Optional.of(before))
                    || (RolloutDrain.is(before)
                            && node.filter(RolloutDrain::isOn).isPresent())) {
                unchanged.add(name);
            } else if (!found.equals(Optional.of(ServiceState.IN_SERVICE)) || !after.equals(ServiceState.IN_SERVICE)) {
                byWhatOthersDid
                        .computeIfAbsent(
                                found.filter(ServiceState::isDrained).isPresent()
                                        ? "drained "
                                        : "changed the state of ",
                                key -> new ArrayList<>())
                        .add(name);
            }
        }
        // A rollout needs all of its nodes, so it drains none if it cannot have one.
        boolean runs = !unchanged.isEmpty() && (byWhatOthersDid.isEmpty() || !RolloutDrain.is(after));
        return new Recheck(
                runs ? Optional.of(new SetServiceState(unchanged, before, after)) : Optional.empty(),
                byWhatOthersDid.entrySet().stream()
                        .map(group -> "Someone else has " + group.getKey() + Hostlist.fold(group.getValue())
                                + " meanwhile, so it is left alone.")
                        .collect(Collectors.joining(" ")));
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes;
    }
}
