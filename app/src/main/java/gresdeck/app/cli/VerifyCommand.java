package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.health.Verification;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Check that nodes are fit for jobs. A check that is skipped has not passed.")
final class VerifyCommand extends Subcommand {
    private record CheckJson(String name, String result, String detail) {}

    private record NodeJson(String name, boolean fit, List<CheckJson> checks) {}

    @Parameters(paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Mixin
    private TestOptions tests = new TestOptions();

    @Option(
            names = "--accept-links",
            description =
                    "From now on, expect only the NVLinks and network ports that are up now, as after removing a bridge or a cable.")
    private boolean acceptsLinks;

    @Option(
            names = {"-y", "--yes"},
            description = "On a terminal, do not ask before --diag or --script runs as root.")
    private boolean yes;

    @Override
    public Integer call() {
        ReturnTests extras = tests.tests("");
        Optional<String> review = extras.review(nodes(hostlist));
        review.ifPresent(cli().terminal.err::println);
        if (review.isPresent()
                && !yes
                && cli().terminal.isInteractive()
                && !cli().terminal.confirm("Run it?")) {
            return Cli.FAILED;
        }
        try (Session session = cli().open()) {
            if (acceptsLinks) {
                session.health().acceptLinks(nodes(hostlist));
            }
            List<Verification> found = session.health().verify(nodes(hostlist), extras);
            if (json) {
                printJson(Map.of(
                        "nodes",
                        found.stream()
                                .map(node -> new NodeJson(
                                        node.node(),
                                        node.isFit(),
                                        node.checks().stream()
                                                .map(check -> new CheckJson(
                                                        check.name(),
                                                        check.result().word().replace(' ', '-'),
                                                        check.detail()))
                                                .toList()))
                                .toList()));
            } else {
                found.forEach(this::print);
            }
            return found.stream().allMatch(Verification::isFit) ? Cli.DONE : Cli.FAILED;
        }
    }

    private void print(Verification node) {
        out().println(node.node() + ": " + node.verdict());
        node.checks().forEach(check -> out().println("  " + Words.printable(check.sentence())));
    }
}
