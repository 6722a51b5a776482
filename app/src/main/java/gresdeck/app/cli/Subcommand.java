package gresdeck.app.cli;

import static java.util.Objects.requireNonNull;

import gresdeck.model.change.config.ManualRollout;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

abstract class Subcommand implements Callable<Integer> {
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .build();

    @Spec
    private @Nullable CommandSpec spec;

    Cli cli() {
        return (Cli) requireNonNull(spec).root().userObject();
    }

    PrintWriter out() {
        return cli().terminal.out;
    }

    PrintWriter err() {
        return cli().terminal.err;
    }

    void printJson(Object value) {
        out().println(JSON.writeValueAsString(value));
    }

    void printSteps(Cluster cluster, Draft draft, List<String> nodes) {
        err().println("To roll this out on Slurm " + draft.version() + ":");
        ManualRollout.steps(cluster, draft, nodes).forEach(step -> err().println("  " + Words.printable(step)));
    }

    static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }

    static List<String> nodes(String hostlist) {
        List<String> names = Hostlist.expand(hostlist);
        if (names.isEmpty()) {
            throw new BadInputException("No node was named.");
        }
        return names;
    }
}
