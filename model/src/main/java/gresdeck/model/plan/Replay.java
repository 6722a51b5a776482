package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Plans the undo or the completion of a journalled change from how things stand now. What someone else has changed since
 * is left alone.
 */
public final class Replay {
    private final PlanBuilder plan;
    private final List<Step> steps;
    private final boolean backwards;

    private Replay(String title, List<Step> steps, boolean backwards) {
        plan = new PlanBuilder(title);
        this.steps = steps;
        this.backwards = backwards;
    }

    public static Replay undo(JournalEntry entry) {
        return new Replay("Undo: " + entry.title(), entry.attempted(), true);
    }

    public static Replay finish(JournalEntry entry) {
        return new Replay(
                "Finish: " + entry.title(),
                entry.lines().stream().map(JournalEntry.Line::step).toList(),
                false);
    }

    public Plan plan(Cluster cluster) {
        Map<Node, Standing> goals = new LinkedHashMap<>();
        NodesByText moved = new NodesByText();
        standingsVisited().forEach((name, visited) -> {
            Optional<Node> node = cluster.node(name);
            Standing goal = visited.get(backwards ? 0 : visited.size() - 1);
            if (node.isEmpty()) {
                moved.add(name, "no longer in the cluster.");
            } else if (!visited.contains(Standing.of(node.get()))) {
                moved.add(
                        name,
                        "changed since, and now " + Standing.of(node.get()).describe() + ". Left alone.");
            } else if (!goal.equals(Standing.of(node.get()))) {
                goals.put(node.get(), goal);
            }
        });
        moved.sentences().forEach(goals.isEmpty() ? plan::block : plan::warn);
        StandingPlanner.move(plan, cluster, goals);
        return plan.build();
    }

    private Map<String, List<Standing>> standingsVisited() {
        Map<String, List<Standing>> visited = new LinkedHashMap<>();
        for (Step step : steps) {
            if (step instanceof Step.SetStanding move) {
                move.nodes()
                        .forEach(node -> visited.computeIfAbsent(node, name -> new ArrayList<>(List.of(move.before())))
                                .add(move.after()));
            }
        }
        return visited;
    }
}
