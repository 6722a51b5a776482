package gresdeck.model.change.config;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * Applies edits to the config files, to the running cluster, or to both.
 *
 * @param whenIdle whether to drain the nodes and pause while jobs hold their GPUs, instead of being blocked
 */
public record ConfigRequest(List<ConfigEdit> edits, FeatureTarget features, boolean whenIdle) implements ChangeRequest {
    public enum FeatureTarget {
        BOTH,
        RUNNING,
        FILES
    }

    public static ConfigRequest of(List<ConfigEdit> edits) {
        return new ConfigRequest(edits, FeatureTarget.BOTH, false);
    }

    public String title() {
        String nodes = Hostlist.fold(
                edits.stream().flatMap(edit -> edit.nodes().stream()).toList());
        return edits.size() == 1
                ? edits.get(0).summary()
                : Words.some(edits.stream().map(ConfigEdit::action).distinct().toList(), 3)
                        + (nodes.isEmpty() ? "" : " on " + nodes);
    }

    List<ConfigEdit> fileEdits() {
        return edits.stream()
                .filter(edit -> features != FeatureTarget.RUNNING || !(edit instanceof ConfigEdit.Features))
                .toList();
    }

    @Override
    public Plan plan(Facts facts) {
        return ConfigPlanner.plan(facts.cluster(), () -> withTables(facts), this);
    }

    private Deployment withTables(Facts facts) {
        Deployment files = facts.files();
        List<Node> unread = ConfigEditor.needTables(files, edits).stream()
                .flatMap(name -> facts.cluster().node(name).stream())
                .toList();
        return unread.isEmpty() || !files.isLive()
                ? files
                : files.withTables(
                        facts.scans(unread).values().stream().collect(toMap(NodeScan::node, NodeScan::table)));
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return remedy == Remedy.DRAIN_AND_WAIT
                ? Optional.of(new ConfigRequest(edits, features, true))
                : Optional.empty();
    }

    @Override
    public ChangeKind kind() {
        return new ConfigChange();
    }
}
