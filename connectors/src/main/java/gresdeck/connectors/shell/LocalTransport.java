package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

final class LocalTransport implements Transport {
    @Override
    public String host() {
        return "this machine";
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        try {
            return runProgram(List.of("sh"), script, timeout);
        } catch (IOException e) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL, "Cannot run commands on this machine: " + e.getMessage(), e);
        }
    }

    static Output runProgram(List<String> words, byte[] input, Duration timeout) throws IOException {
        Process process = new ProcessBuilder(words).start();
        try {
            Output output = Exchange.run(
                    "this machine",
                    process.getOutputStream(),
                    process.getInputStream(),
                    process.getErrorStream(),
                    input,
                    timeout);
            return new Output(process.onExit().join().exitValue(), output.bytes(), output.err());
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }

    @Override
    public void close() {}
}
