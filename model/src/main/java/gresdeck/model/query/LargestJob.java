package gresdeck.model.query;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The most GPUs of one type that a job could get on some nodes now, with the same number on each node. */
final class LargestJob {
    private static final long LEAST_MIB = 1024;

    private record Shape(String type, int nodes, long gpusEach) {}

    private LargestJob() {}

    static String under(List<Node> nodes) {
        if (nodes.stream().allMatch(node -> node.gpus().isEmpty())) {
            return "";
        }
        Map<String, List<Long>> freeByType = new TreeMap<>();
        nodes.stream()
                .filter(node -> node.allocatedCpus() < node.capacity().cpus()
                        && node.capacity().usableMiB() - node.allocatedMiB() >= LEAST_MIB)
                .forEach(node -> node.gpus().stream()
                        .filter(gpu -> gpu.use() == Gpu.Use.FREE)
                        .collect(groupingBy(Gpu::typeLabel, counting()))
                        .forEach((type, free) -> freeByType
                                .computeIfAbsent(type, key -> new ArrayList<>())
                                .add(free)));
        List<Shape> shapes = new ArrayList<>();
        freeByType.forEach((type, counts) -> {
            counts.sort(Comparator.reverseOrder());
            IntStream.range(0, counts.size()).forEach(i -> shapes.add(new Shape(type, i + 1, counts.get(i))));
        });
        return shapes.stream()
                .max(Comparator.comparingLong(shape -> shape.nodes * shape.gpusEach))
                .map(shape -> "largest job now: " + Words.count(shape.nodes, "node") + " × " + shape.gpusEach + " "
                        + Words.printable(shape.type))
                .orElse("no GPU job fits now");
    }
}
