package gresdeck.app.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Random edits of the files under running and waiting jobs. Each that gets through ends no job, and is what Slurm then runs. */
class RandomEditsLabTest extends WithGresdeck {
    private static final int EDITS = Integer.getInteger("lab.edits", Repeats.ALL ? 100 : 12);
    private static final long SEED = Long.getLong("lab.seed", 1);

    private final Random dice = new Random(SEED);
    private final List<String> jobs = new ArrayList<>();

    @OnBothSlurms
    void noEditEndsAJobAndSlurmRunsWhatTheFilesSay(String version) throws IOException {
        try (Lab lab = Lab.startGrowing(version, RandomSite.any(dice, List.of("shared", "copy", "configless")))) {
            Path folder = lab.copyConfig(home.resolve("wanted"));
            String head = Files.readString(folder.resolve("slurm.conf"))
                    .replaceAll("(?m)^(NodeName|PartitionName)=.*\\n", "");
            RandomSite site = new RandomSite();
            int applied = 0;
            for (int round = 0; round < EDITS; round++) {
                renewJobs(lab, site);
                RandomSite wanted = site.copy();
                IntStream.rangeClosed(0, dice.nextInt(2)).forEach(unused -> wanted.edit(dice));
                wanted.write(folder, head, dice);
                String before = lab.configText();
                List<String> waiting = lab.sh("head", "squeue -ah -t PENDING -o %A")
                        .lines()
                        .distinct()
                        .toList();

                Gresdeck.Result result = gresdeck.run("apply", folder, "--yes", lab.admin());

                String context = "seed " + SEED + ", edit " + round + "\n"
                        + result.out().replaceAll("(?m)^  .*\\n", "") + result.err();
                if (result.status() == 0) {
                    site = wanted;
                    applied++;
                } else {
                    // Slurm may start a job between the review and the drain. Then the check after the drain stops the
                    // change.
                    if (!result.err().contains("blocked, and nothing was changed")) {
                        assertThat(result.out()).as(context).contains("failed, unchanged: Make sure that no job");
                        assertThat(Pattern.compile("(\\d+) \\((alice|bob)")
                                        .matcher(result.err())
                                        .results()
                                        .map(job -> job.group(1)))
                                .as(context)
                                .isNotEmpty()
                                .isSubsetOf(waiting);
                    }
                    assertThat(lab.configText()).as(context).isEqualTo(before);
                }
                assertThat(lab.sh("head", "scontrol -o show job")
                                .lines()
                                .filter(line -> line.matches(".*JobState=(RUNNING|PENDING).* Restarts=0 .*"))
                                .map(line -> line.replaceFirst("JobId=(\\d+) .*", "$1")))
                        .as(context)
                        .containsExactlyInAnyOrderElementsOf(jobs);
                assertRuns(lab, site, context);
            }
            System.out.println("Slurm " + version + ", seed " + SEED + ": " + applied + " of " + EDITS
                    + " edits were let through.");
            assertThat(applied).as("both outcomes occur").isBetween(1, EDITS - 1);
        }
    }

    /** Slurm refuses some of the new jobs, as in a closed partition. */
    private void renewJobs(Lab lab, RandomSite site) {
        if (jobs.size() >= 4) {
            lab.cancel(jobs.remove(dice.nextInt(jobs.size())));
        }
        for (int tries = 0; tries < 4 && jobs.size() < 4; tries++) {
            String partition = RandomSite.any(dice, site.partitions.keySet());
            String options = RandomSite.any(
                    dice,
                    List.of(
                            "--gres=gpu:1",
                            "--gres=gpu:a100:1",
                            "-N 2",
                            "",
                            "--hold -C ampere",
                            "--hold -t 90",
                            "--begin=now+1day -w " + RandomSite.any(dice, site.nodes.keySet()),
                            "--hold -x " + RandomSite.any(dice, site.nodes.keySet()),
                            "--begin=now+1day -p " + String.join(",", site.partitions.keySet())));
            Gresdeck.Result submitted = lab.tryAs(
                    RandomSite.any(dice, List.of("alice", "bob")),
                    "sbatch --parsable -o /dev/null -p " + partition + " " + options
                            + " --wrap 'exec sleep 9999' 2>/dev/null");
            if (submitted.status() == 0) {
                jobs.add(submitted.out().strip());
            }
        }
    }

    private static void assertRuns(Lab lab, RandomSite site, String context) {
        String config = lab.sh("head", "scontrol show config | tr -s ' '");
        site.settings.forEach((key, value) ->
                assertThat(config).as(context).containsPattern("(?m)^" + key + " = " + value + "( sec)?$"));
        Map<String, List<String>> nodes = records(lab, "node");
        assertThat(nodes.keySet()).as(context).isEqualTo(site.nodes.keySet());
        site.nodes.forEach((name, values) -> {
            values.forEach((key, value) -> assertThat(nodes.get(name))
                    .as(context)
                    .contains(key.replace("Features", "AvailableFeatures") + "=" + value));
            assertThat(nodes.get(name))
                    .as(context)
                    .noneMatch(word -> word.matches("State=.*(DRAIN|DOWN|INVALID|UNKNOWN).*"));
        });
        Map<String, List<String>> partitions = records(lab, "partition");
        assertThat(partitions.keySet()).as(context).isEqualTo(site.partitions.keySet());
        site.partitions.forEach((name, values) -> {
            values.forEach(
                    (key, value) -> assertThat(partitions.get(name)).as(context).contains(key + "=" + value));
            assertThat(nodes.keySet().stream()
                            .filter(node -> nodes.get(node).stream()
                                    .anyMatch(word -> word.matches("Partitions=(.*,)?" + name + "(,.*)?"))))
                    .as(context)
                    .containsExactlyInAnyOrderElementsOf(site.members.get(name));
        });
        assertThat(lab.sh(
                                "head",
                                "scontrol show topology | sed -n 's/^SwitchName=\\(s.\\) .*Nodes=/\\1 /p' | while read -r leaf nodes; do scontrol show hostnames $nodes | sed \"s/$/=$leaf/\"; done")
                        .lines())
                .as(context)
                .containsExactlyInAnyOrderElementsOf(
                        site.switches.entrySet().stream().map(Object::toString).toList());
    }

    private static Map<String, List<String>> records(Lab lab, String kind) {
        return lab.on("head", "scontrol", "-a", "-o", "show", kind)
                .lines()
                .map(line -> List.of(line.split(" +")))
                .collect(toMap(words -> words.get(0).replaceFirst(".*=", ""), words -> words));
    }
}
