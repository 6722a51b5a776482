package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;

import gresdeck.app.console.GpuWatch;
import gresdeck.app.console.Session;
import gresdeck.app.console.UserFiles;
import gresdeck.app.console.WhatIf;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.join.IdxTables;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.SubmitOptions;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "place",
        description = "Predict where Slurm would put a request, or why it would wait. Nothing is submitted.")
final class PlaceCommand extends Subcommand {
    @Parameters(
            paramLabel = "SBATCH_OPTIONS",
            description = "After --: options, or a whole sbatch, srun or salloc line.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = "--script",
            paramLabel = "FILE",
            description = "A script with #SBATCH lines. Options after -- win over them.")
    private @Nullable Path script;

    @Option(names = "--copies", paramLabel = "N", description = "Place it N times, one after another.")
    private int copies = 1;

    @Mixin
    private ScenarioOptions supposed = new ScenarioOptions();

    @Option(
            names = "--uid",
            paramLabel = "USER",
            description = "Who submits it. Default: the login, if it has an association.")
    private @Nullable String user;

    @Option(names = "--account", paramLabel = "ACCOUNT", description = "Its account. Default: the user's own default.")
    private @Nullable String account;

    @Option(names = "--qos", paramLabel = "QOS", description = "Its QOS. Default: that of the user's association.")
    private @Nullable String qos;

    @Option(names = "--no-plugins", description = "Suppose that job_submit and cli_filter plugins change nothing.")
    private boolean withoutPlugins;

    @Option(names = "--env", description = "Also print the GPU variables that the job would see.")
    private boolean environment;

    @Option(
            names = "--no-scan",
            description = "Ask only the head node, and do not read the cards that the job would get.")
    private boolean headOnly;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Override
    public Integer call() {
        if (copies < 1 || copies > 1000) {
            throw new BadInputException("--copies must be from 1 to 1000.");
        }
        List<String> notes = new ArrayList<>();
        Request request = request(notes::addAll);
        try (Session session = cli().open()) {
            Cluster read = session.reader().read();
            WhatIf whatIf =
                    session.config().whatIf(headOnly ? read : session.config().withIdxTables(read, WhatIf::hasRoom));
            notes.addAll(whatIf.notes());
            List<Forecast> forecasts = forecasts(whatIf, request);
            if (!headOnly && session.gpus().isAvailable()) {
                forecasts = withGpuFaults(session.gpus(), whatIf, request, forecasts, notes);
            }
            List<Node> deciding = forecasts.get(0).placement().starts()
                    ? whatIf.gpuNodesOf(forecasts)
                    : whatIf.cluster().nodes().stream().filter(WhatIf::hasRoom).toList();
            notes.addAll(whatIf.unorderedAmong(deciding.stream()
                    .filter(node -> session.gpus()
                            .latest(node.name())
                            .filter(scan -> scan.table().isDetected())
                            .isEmpty())
                    .toList()));
            Map<String, Map<String, String>> variables = variables(whatIf, request, forecasts.get(0));
            if (json) {
                Map<String, Object> answer = ForecastReport.json(forecasts.get(0), notes);
                if (copies > 1) {
                    answer.put(
                            "copies",
                            forecasts.stream()
                                    .map(forecast -> ForecastReport.json(forecast, List.of()))
                                    .toList());
                }
                if (environment) {
                    answer.put("environment", variables);
                }
                printJson(answer);
            } else {
                for (int i = 0; i < copies; i++) {
                    out().println((copies > 1 ? "#" + (i + 1) + " " : "")
                            + Words.printable(
                                    forecasts.get(i).headline(whatIf.cluster().readAt())));
                }
                ForecastReport.print(out(), forecasts.get(copies - 1), notes);
                variables.forEach((place, values) -> out().println(place + ": "
                        + (values.isEmpty()
                                ? "none is set"
                                : values.entrySet().stream()
                                        .map(Object::toString)
                                        .collect(joining(" ")))));
            }
        }
        return Cli.DONE;
    }

    private List<Forecast> forecasts(WhatIf whatIf, Request request) {
        Pool pool = whatIf.pool(supposed.on(whatIf));
        return Scenario.stack(pool, Collections.nCopies(copies, whatIf.ofLogin(request)))
                .forecasts();
    }

    /** Slurm ignores GPU faults when placing jobs, so only the chosen nodes need a scan. */
    private List<Forecast> withGpuFaults(
            GpuWatch gpus, WhatIf whatIf, Request request, List<Forecast> forecasts, List<String> notes) {
        List<Node> nodes = whatIf.gpuNodesOf(forecasts);
        gpus.poll(whatIf.cluster(), nodes.stream().map(Node::name).toList());
        notes.addAll(CardObstacles.gaps(nodes, gpus::latest, whatIf.cluster().readAt()));
        CardObstacles obstacles = CardObstacles.of(whatIf.cluster(), gpus::latest);
        IdxTables tables = gpus.idxTables(whatIf.cluster());
        return obstacles.equals(CardObstacles.NONE) && tables.byNode().isEmpty()
                ? forecasts
                : forecasts(whatIf.at(obstacles.mark(tables.mark(whatIf.cluster()))), request);
    }

    private Request request(Consumer<List<String>> cautions) {
        Map<String, String> given = words.size() == 1 ? SubmitOptions.parse(words.get(0)) : SubmitOptions.parse(words);
        Optional<Path> file = Optional.ofNullable(script)
                .or(() -> Optional.ofNullable(given.get(SubmitOptions.SCRIPT))
                        .map(Path::of)
                        .filter(Files::isRegularFile));
        Map<String, String> options = new LinkedHashMap<>();
        file.ifPresent(path -> {
            String text = UserFiles.readText(path);
            if (text.isBlank()) {
                throw new BadInputException("The script " + path + " is empty.");
            }
            options.putAll(SubmitOptions.parse(text));
            cautions.accept(SubmitOptions.cautions(text));
            given.remove(SubmitOptions.SCRIPT);
        });
        options.putAll(given);
        Optional.ofNullable(user).ifPresent(name -> options.put("uid", name));
        Optional.ofNullable(account).ifPresent(name -> options.put("account", name));
        Optional.ofNullable(qos).ifPresent(name -> options.put("qos", name));
        if (withoutPlugins) {
            options.put(Request.NO_PLUGINS, "");
        }
        return new Request(options);
    }

    private Map<String, Map<String, String>> variables(WhatIf whatIf, Request request, Forecast forecast) {
        Map<String, Map<String, String>> variables = new LinkedHashMap<>();
        if (environment && forecast.placement().starts()) {
            JobEnvironment job = new JobEnvironment(
                    whatIf.cluster(),
                    whatIf.configs(),
                    request,
                    forecast.placement().allocations().get(0));
            Stream.of(JobEnvironment.Place.values())
                    .forEach(place -> variables.put(
                            Words.lower(place.name()).replace('_', '-'), job.in(place, whatIf.constrainsDevices())));
        }
        return variables;
    }
}
