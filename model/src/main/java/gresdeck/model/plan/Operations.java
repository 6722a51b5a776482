package gresdeck.model.plan;

import gresdeck.model.access.Command;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.gpu.GpuTools;
import java.util.List;
import java.util.Map;

/** What steps are made of. Making an operation runs nothing. */
public interface Operations {
    /** On the head node, as root. */
    default Operation scontrol(List<String> arguments) {
        return slurm("scontrol", arguments);
    }

    /** One of Slurm's programs, on the head node, as root. */
    Operation slurm(String program, List<String> arguments);

    /** The map has the message for each exit status that the command's own output would not explain. */
    Operation onNode(String node, Command command, Map<Integer, String> statusMessages);

    GpuTools toolsOn(String node);

    Config config();

    /** Operations on config files and on Slurm's daemons. */
    interface Config {
        Operation write(FileEdit edit);

        Operation testWrite(List<String> hosts, String path);

        /** Waits until hosts that share a file no longer see the old hash. Unless any content will do, they must see the new one. */
        Operation awaitFile(List<String> hosts, String path, String oldHash, String newHash, boolean anyContent);

        /** Fails if a config file in the folder was edited, added or removed. */
        Operation compareFiles(List<String> hosts, String folder, Map<String, String> fingerprints);

        /** Has slurmd on each node read the files of one host, with the changes made. */
        Operation trySlurmd(List<String> nodes, String filesFrom, List<FileChange> changes);

        Operation trySlurmctld(String host, List<FileChange> changes);

        Operation restart(List<String> hosts, String daemon);

        Operation testRestart(List<String> hosts, String daemon);

        /** A failure is only a remark, unless the stop is {@code required}. */
        Operation stopSlurmd(List<String> hosts, boolean required);

        /** Fails unless each program, given by a path, a pattern or a name, can be run on each host. */
        Operation testPrograms(List<String> hosts, List<String> programs);
    }
}
