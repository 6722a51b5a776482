package gresdeck.model.config.edit;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Times a change of type and its patch where each GPU has a line, on ten times the nodes against once. */
final class EditBenchmark {
    private EditBenchmark() {}

    public static void main(String[] arguments) {
        fastest(500);
        System.out.printf(
                Locale.ROOT,
                "retype with a line for each GPU, 5,000 nodes against 500: %.1f times as long%n",
                fastest(5000) / fastest(500));
    }

    private static double fastest(int count) {
        List<String> nodes = IntStream.range(0, count).mapToObj(i -> "n" + i).toList();
        StringBuilder slurm = new StringBuilder("GresTypes=gpu\n");
        StringBuilder gres = new StringBuilder();
        for (String node : nodes) {
            slurm.append("NodeName=" + node + " CPUs=16 Gres=gpu:a100:4\n");
            for (int gpu = 0; gpu < 4; gpu++) {
                gres.append("NodeName=" + node + " Name=gpu Type=a100 File=/dev/nvidia" + gpu + "\n");
            }
        }
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long start = System.nanoTime();
            ConfigSet files = ConfigSet.of(
                    "",
                    ConfigFile.of(ConfigSet.SLURM, slurm.toString()),
                    ConfigFile.of(ConfigSet.GRES, gres.toString()));
            Draft.of(
                            Deployment.local(files),
                            List.of(new ConfigEdit.Rename(nodes, "a100", "h100")),
                            SlurmVersion.NEWEST)
                    .patch();
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) best;
    }
}
