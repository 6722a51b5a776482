package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.io.IOException;
import java.time.Duration;

/** Runs scripts on this machine. */
final class LocalTransport implements Transport {
    @Override
    public String host() {
        return "this machine";
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        try {
            return runProgram(new ProcessBuilder("sh"), script, timeout);
        } catch (IOException e) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL, "Cannot run commands on this machine: " + e.getMessage(), e);
        }
    }

    static Output runProgram(ProcessBuilder program, byte[] input, Duration timeout) throws IOException {
        Process process = program.start();
        try {
            Output output = ProcessIo.run(
                    "this machine",
                    process.getOutputStream(),
                    process.getInputStream(),
                    process.getErrorStream(),
                    input,
                    timeout);
            return output.endedWith(process.onExit().join().exitValue());
        } finally {
            // Finding descendants reads all of /proc.
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroy);
            }
            process.destroy();
        }
    }

    @Override
    public void close() {}
}
