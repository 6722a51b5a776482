package gresdeck.app.ui.state;

import gresdeck.model.cluster.Job;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is selected, on every screen.
 *
 * @param gpu the IDX, where one GPU of a single node was picked
 * @param job the job that the nodes were selected through
 */
public record Selection(
        Set<String> nodes, @Nullable Integer gpu, @Nullable Long job) {
    public static final Selection NONE = of(List.of());

    public static Selection of(Collection<String> nodes) {
        return new Selection(Set.copyOf(nodes), null, null);
    }

    public static Selection ofGpu(String node, int index) {
        return new Selection(Set.of(node), index, null);
    }

    public static Selection ofJob(Job job) {
        return new Selection(job.isOnNodes() ? Set.copyOf(job.nodes()) : Set.of(), null, job.id());
    }

    public Selection plus(Collection<String> more) {
        return of(Stream.concat(nodes.stream(), more.stream()).toList());
    }

    public Selection toggled(String node) {
        return nodes.contains(node)
                ? of(nodes.stream().filter(name -> !name.equals(node)).toList())
                : plus(List.of(node));
    }
}
