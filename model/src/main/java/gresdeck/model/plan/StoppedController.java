package gresdeck.model.plan;

import java.util.List;

/**
 * slurmctld was seen not to be running.
 *
 * @param busyNodes of the nodes that were asked about, those that have job steps or could not say
 */
public record StoppedController(String host, List<String> busyNodes) {}
