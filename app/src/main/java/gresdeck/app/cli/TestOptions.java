package gresdeck.app.cli;

import gresdeck.model.health.ReturnTests;
import picocli.CommandLine.Option;

/** The further tests of {@code verify}, and of the commands that return a node. */
final class TestOptions {
    @Option(
            names = "--diag",
            paramLabel = "LEVEL",
            description = "Also verify with dcgmi diag at this level, from 1 to 4, once the node is drained and empty.")
    private int level;

    @Option(
            names = "--script",
            paramLabel = "PATH",
            description = "Also verify with this program of the node, as root, once it is drained and empty.")
    private String script = "";

    ReturnTests tests(String target) {
        return new ReturnTests(level, script, target);
    }
}
