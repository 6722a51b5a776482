package gresdeck.model.change.config;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.config.edit.AddNodes;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.config.edit.ReplaceText;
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
import java.util.stream.Stream;

/**
 * Applies edits to the config files, to the running cluster, or to both.
 *
 * @param whenIdle whether to drain the nodes and pause while jobs hold their GPUs, instead of being blocked
 * @param overrides whether GPUs may escape the limits on their old type, and waiting jobs may preempt
 */
public record ConfigRequest(List<ConfigEdit> edits, FeatureTarget features, boolean whenIdle, boolean overrides)
        implements ChangeRequest {
    public ConfigRequest(List<ConfigEdit> edits, FeatureTarget features, boolean whenIdle) {
        this(edits, features, whenIdle, false);
    }

    /** Offers shares of the nodes' GPUs. MPS also needs the job scripts, which start and stop a daemon for each job's GPU. */
    public static List<ConfigEdit> sharing(ConfigEdit.Share share) {
        return share.kind() == ConfigEdit.Sharing.MPS
                ? List.of(share, new ConfigEdit.InstallScripts(List.of(), JobScripts.USUAL))
                : List.of(share);
    }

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
        // The later edits only complete these.
        boolean isLed = !edits.isEmpty()
                && (edits.get(0) instanceof ConfigEdit.AdoptAll
                        || (edits.stream()
                                        .allMatch(edit -> edit instanceof AddNodes
                                                || edit instanceof ConfigEdit.SetCards
                                                || edit instanceof ConfigEdit.SetDetected)
                                && edits.stream()
                                                .filter(AddNodes.class::isInstance)
                                                .count()
                                        == 1));
        return edits.size() == 1 || isLed
                ? edits.get(0).summary()
                : Words.some(
                                edits.stream()
                                        .map(ConfigEdit::action)
                                        .distinct()
                                        .map(action ->
                                                action.equals(edits.get(0).action())
                                                        ? action
                                                        : Words.lower(action.substring(0, 1)) + action.substring(1))
                                        .toList(),
                                3)
                        + (nodes.isEmpty() ? "" : " on " + nodes);
    }

    List<ConfigEdit> fileEdits() {
        return edits.stream()
                .filter(edit -> features != FeatureTarget.RUNNING || !(edit instanceof ConfigEdit.Features))
                .toList();
    }

    @Override
    public Plan plan(Facts facts) {
        return ConfigPlanner.plan(facts, () -> withTables(facts), this);
    }

    /** Whether it is about the deployed files, also where the profile has a checkout. */
    public boolean adopts() {
        return edits.stream().anyMatch(ConfigEdit.AdoptAll.class::isInstance)
                || edits.stream().allMatch(ConfigEdit.Adopt.class::isInstance);
    }

    private Deployment withTables(Facts facts) {
        List<String> further = edits.stream()
                .flatMap(edit -> edit instanceof ReplaceText text ? text.files().stream() : Stream.empty())
                .distinct()
                .toList();
        Deployment files = adopts() || facts.deployer() != Facts.Deployer.SITE_FROM_CHECKOUT
                ? facts.deployed(new Survey(further, List.of()))
                : facts.files();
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
        return switch (remedy) {
            case DRAIN_AND_WAIT -> Optional.of(new ConfigRequest(edits, features, true, overrides));
            case OVERRIDE -> Optional.of(new ConfigRequest(edits, features, whenIdle, true));
            default -> Optional.empty();
        };
    }

    @Override
    public ChangeKind kind() {
        return new ConfigChange();
    }
}
