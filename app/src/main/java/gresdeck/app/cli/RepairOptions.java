package gresdeck.app.cli;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code reboot} and {@code repair} share. */
final class RepairOptions {
    @Parameters(paramLabel = "NODES", description = "A hostlist.")
    String hostlist = "";

    @Option(
            names = "--wait",
            description = "Stay until the nodes are back. Otherwise the window or 'finish --wait' goes on.")
    boolean waits;

    @Option(names = "--return", description = "Also return a node that someone else had drained.")
    boolean liftsOthersDrain;

    @Mixin
    TestOptions tests = new TestOptions();
}
