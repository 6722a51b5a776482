package gresdeck.model.gpu;

import gresdeck.model.text.Words;
import java.util.List;

/**
 * A running MPS control daemon.
 *
 * @param uuids the devices that it serves; empty for all of the node's
 * @param startedByJob whether the generated Prolog started it, and its Epilog will stop it
 * @param answers false if it is there but gave no reply, and then its limits are not known
 */
public record MpsDaemon(
        List<String> uuids, MpsSettings settings, int servers, int clients, boolean startedByJob, boolean answers) {
    public boolean serves(ResolvedGpu gpu) {
        return gpu.isNvidia() && (uuids.isEmpty() || uuids.contains(gpu.uuid()));
    }

    public String describe() {
        return !answers
                ? "not answering"
                : settings.describe()
                        + (uuids.size() == 1 ? "" : ", one for the node")
                        + (clients == 0 ? "" : ", " + Words.count(clients, "client"))
                        + (startedByJob ? ", for a job" : "");
    }
}
