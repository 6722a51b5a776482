package gresdeck.model.place;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Ranges;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AllocatorTest {
    static IntStream seeds() {
        return IntStream.range(0, 200);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsHandedOutTwice(int seed) {
        Random random = new Random(seed);
        Pool pool = MadeUpCluster.pool(random, 6, 3);
        List<Request> requests =
                Stream.generate(() -> MadeUpCluster.request(random)).limit(60).toList();
        List<Forecast> forecasts = Scenario.stack(pool, requests).forecasts();
        List<Allocation> all = forecasts.stream()
                .flatMap(forecast -> forecast.placement().allocations().stream())
                .toList();
        assertThat(all).isNotEmpty();
        for (Node node : pool.cluster().nodes()) {
            List<Allocation> here =
                    all.stream().filter(on -> on.node().equals(node.name())).toList();
            assertThat(here.stream().flatMap(on -> Ranges.parse(on.cpuIds()).stream()))
                    .doesNotHaveDuplicates()
                    .allMatch(cpu -> cpu < node.capacity().cpus());
            assertThat(here.stream().mapToLong(Allocation::memoryMiB).sum())
                    .isLessThanOrEqualTo(node.capacity().memoryMiB());
            for (Gpu gpu : node.gpus()) {
                List<Long> claims = here.stream()
                        .map(on -> on.claims().get(gpu.index()))
                        .filter(Objects::nonNull)
                        .toList();
                assertThat(claims.equals(List.of(0L))
                                || (!claims.contains(0L)
                                        && claims.stream()
                                                        .mapToLong(shares -> shares)
                                                        .sum()
                                                <= gpu.sharesTotal()))
                        .as(node.name() + " " + claims)
                        .isTrue();
            }
        }
        for (int i = 0; i < requests.size(); i++) {
            getsWhatItAskedFor(requests.get(i), forecasts.get(i).placement().allocations());
        }
    }

    private static void getsWhatItAskedFor(Request request, List<Allocation> allocations) {
        ToLongFunction<Request.Per> asked = per -> request.demands.stream()
                .filter(demand -> demand.isGpu() && demand.per() == per)
                .mapToLong(Request.Demand::count)
                .sum();
        if (!allocations.isEmpty()) {
            assertThat(allocations.stream()
                            .flatMap(on -> on.gres().stream())
                            .filter(GresItem::isGpu)
                            .mapToLong(GresItem::count)
                            .sum())
                    .as(request.toString())
                    .isGreaterThanOrEqualTo(asked.applyAsLong(Request.Per.JOB)
                            + asked.applyAsLong(Request.Per.NODE) * allocations.size()
                            + asked.applyAsLong(Request.Per.TASK) * request.tasks);
            assertThat(allocations)
                    .as(request.toString())
                    .allMatch(on -> on.memoryMiB() >= request.memoryPerNode.orElse(0));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sbatch -N 2 --gres gpu:a:2 -c4 -J x job.sh --mem=1",
                "me@head:~$ srun -N2 --gres='gpu:a:2' \\\n --cpus-per-t=4 --pty bash",
                "–nodes=2\u00a0--gres=gpu:a:2 -vc4",
                "\ufeff#!/bin/bash\r\n#SBATCH -N2 # two\r\n##SBATCH --mem=1\r\n\r\n#SBATCH --gres=gpu:a:2"
                        + " -c 4\r\nsrun x\r\n#SBATCH --mem=2\r\n"
            })
    void requestsAreReadAsPeopleWriteThem(String text) {
        assertThat(Request.parse(text)).hasToString("--nodes=2 --gres=gpu:a:2 --cpus-per-task=4");
    }

    @ParameterizedTest
    @CsvSource({
        "--gpsu=2, nearest is --gpus",
        "--mem=lots, '--mem=lots'",
        "--mem=1.5G, whole numbers",
        "-c, needs a value",
        "--gres=gpu::2, name[:type]",
        "-C (a|b, brackets",
        "-N0, above 0",
        "-t soon, needs a time",
        "sbtach -N1, Did you mean sbatch"
    })
    void aMalformedOptionIsNamed(String text, String message) {
        assertThatThrownBy(() -> Request.parse(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
