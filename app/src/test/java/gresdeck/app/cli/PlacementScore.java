package gresdeck.app.cli;

import static java.util.stream.Collectors.toMap;

import gresdeck.app.testing.Gresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Compares predictions with recorded cases. Each folder is a snapshot, and its case.json what Slurm then did. */
final class PlacementScore {
    int cases;
    int outcomes;
    int reasons;
    int starts;
    int nodes;
    int gpus;
    final List<String> misses = new ArrayList<>();

    static PlacementScore of(Path root, Gresdeck gresdeck) throws IOException {
        PlacementScore score = new PlacementScore();
        try (Stream<Path> files = Files.walk(root)) {
            files.filter(file -> file.endsWith("case.json")).sorted().forEach(file -> score.add(file, gresdeck));
        }
        return score;
    }

    private void add(Path file, Gresdeck gresdeck) {
        JsonNode real = JsonMapper.shared().readTree(file);
        JsonNode predicted = gresdeck.run(
                        "place",
                        "--json",
                        "--from",
                        file.getParent(),
                        real.has("user") ? List.of("--uid", real.get("user").asString()) : List.of(),
                        "--",
                        real.get("options")
                                .valueStream()
                                .map(JsonNode::asString)
                                .toList())
                .json();
        boolean sameOutcome = predicted.get("outcome").equals(real.get("outcome"));
        cases++;
        String reason = real.path("slurmSaid").asString("").replace('_', ' ');
        reasons += sameOutcome
                        && (!real.get("outcome").asString().equals("waits")
                                || reason.equals(predicted.get("reasonCode").asString()))
                ? 1
                : 0;
        outcomes += sameOutcome ? 1 : 0;
        boolean started = real.get("outcome").asString().equals("starts");
        starts += started ? 1 : 0;
        nodes += started && places(predicted).keySet().equals(places(real).keySet()) ? 1 : 0;
        gpus += started && places(predicted).equals(places(real)) ? 1 : 0;
        if (!sameOutcome || !places(predicted).equals(places(real))) {
            misses.add(file.getParent() + " " + predicted.get("outcome").asString() + " " + places(predicted));
        }
    }

    private static Map<String, String> places(JsonNode answer) {
        return answer.get("nodes")
                .valueStream()
                .collect(toMap(
                        node -> node.get("name").asString(),
                        node -> node.get("gpus").toString(),
                        (a, b) -> a,
                        TreeMap::new));
    }

    @Override
    public String toString() {
        return "outcome %d/%d, with reason %d/%d, nodes %d/%d, nodes and IDX %d/%d"
                .formatted(outcomes, cases, reasons, cases, nodes, starts, gpus, starts);
    }

    /** Takes folders of cases, and prints the score and the misses of each. */
    public static void main(String[] folders) throws IOException {
        for (String folder : folders) {
            PlacementScore score = of(Path.of(folder), new Gresdeck(Files.createTempDirectory("score")));
            score.misses.forEach(miss -> System.out.println("  miss: " + miss));
            System.out.println(folder + ": " + score);
        }
    }
}
