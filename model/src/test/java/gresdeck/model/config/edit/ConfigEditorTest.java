package gresdeck.model.config.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Device;
import gresdeck.model.config.GresLine;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Shares;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigEditorTest {
    private static Deployment files(String slurm, String gres) {
        return Deployment.local(ConfigSet.of("", ConfigFile.of("slurm.conf", slurm), ConfigFile.of("gres.conf", gres)));
    }

    private static String edited(String name, Deployment files, ConfigEdit... edits) {
        return ConfigEditor.apply(files, List.of(edits))
                .main()
                .file(name)
                .orElseThrow()
                .text();
    }

    private static ConfigEdit add(String nodes, String feature) {
        return new ConfigEdit.Features(Hostlist.expand(nodes), List.of(feature), List.of());
    }

    private static ConfigEdit remove(String nodes, String feature) {
        return new ConfigEdit.Features(Hostlist.expand(nodes), List.of(), List.of(feature));
    }

    @Test
    void splitsALineAndFoldsBothParts() {
        Deployment files =
                files("# top\r\nnodename=gpu[01-64]\tNodeAddr=10.0.0.[1-64]  feature=\"a,b\" # rack\r\n\r\n", "");
        assertThat(edited("slurm.conf", files, add("gpu[03-04]", "c"), add("gpu05", "c")))
                .isEqualTo("# top\r\nnodename=gpu[01-02,06-64]\tNodeAddr=10.0.0.[1-2,6-64]  feature=\"a,b\" #"
                        + " rack\r\nnodename=gpu[03-05]\tNodeAddr=10.0.0.[3-5]  feature=\"a,b,c\"\r\n\r\n");
    }

    @Test
    void keepsContinuationLinesAndAMissingLastLineEnd() {
        Deployment files = files("NodeName=n1 \\ # why\n  Features=a,\\\nb,c Weight=2", "");
        assertThat(edited("slurm.conf", files, remove("n1", "c")))
                .isEqualTo("NodeName=n1 \\ # why\n  Features=a,\\\nb Weight=2");
    }

    @Test
    void anInheritedFeatureIsRemovedWithoutTouchingTheDefault() {
        Deployment files = files("NodeName=DEFAULT Features=ib\nNodeName=n[1-2]\n", "");
        assertThat(edited("slurm.conf", files, remove("n2", "ib")))
                .isEqualTo("NodeName=DEFAULT Features=ib\nNodeName=n1\nNodeName=n2 Features=\"\"\n");
    }

    @Test
    void editsThatCancelOutChangeNothing() {
        Deployment files = files("NodeName=n[1-9]\n", "");
        assertThat(Draft.of(files, List.of(add("n3", "x"), remove("n3", "x")), SlurmVersion.NEWEST)
                        .changes())
                .isEmpty();
    }

    @Test
    void splitsATypeByDeviceAndTurnsSharingOnInBothFiles() {
        Deployment files = files(
                "GresTypes=gpu\nNodeName=n[1-2] Gres=gpu:a:4,nic:1\n",
                "Name=gpu Type=a Count=4 File=/dev/nvidia[0-3] # all\n");
        ConfigEdit[] edits = {
            new ConfigEdit.SetType(List.of("n2"), List.of(2, 3), "b"),
            new ConfigEdit.Share(List.of("n2"), ConfigEdit.Sharing.SHARD, 2, false)
        };
        assertThat(edited("slurm.conf", files, edits))
                .isEqualTo("GresTypes=gpu,shard\nNodeName=n1 Gres=gpu:a:4,nic:1\nNodeName=n2"
                        + " Gres=gpu:a:2,gpu:b:2,nic:1,shard:8\n");
        assertThat(edited("gres.conf", files, edits)).isEqualTo("""
    NodeName=n1 Name=gpu Type=a Count=4 File=/dev/nvidia[0-3] # all
    NodeName=n2 Name=gpu Type=a Count=2 File=/dev/nvidia[0-1]
    NodeName=n2 Name=gpu Type=b Count=2 File=/dev/nvidia[2-3]
    NodeName=n2 Name=shard Count=8
    """);
    }

    @Test
    void underAutoDetectOnlyWholeTypesCanBeRenamed() {
        Deployment files =
                files("GresTypes=gpu\nNodeName=n1 Gres=gpu:nvidia_a100:2,shard:nvidia_a100:8\n", "AutoDetect=nvml\n");
        assertThat(edited("slurm.conf", files, new ConfigEdit.Rename(List.of("n1"), "nvidia_a100", "a100")))
                .contains("Gres=gpu:a100:2,shard:a100:8");
        assertThatThrownBy(() -> edited("slurm.conf", files, new ConfigEdit.SetType(List.of("n1"), List.of(0), "b")))
                .hasMessageContaining("AutoDetect");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a b",
                "a,b",
                "a\nNodeName=x",
                "a#b",
                "a&b",
                "a|b",
                "a*2",
                "[a]",
                "a\"",
                "a\\",
                "a=b",
                "!a",
                "é"
            })
    void wordsThatSlurmWouldMisreadAreRefused(String word) {
        assertThatThrownBy(() -> add("n1", word)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> new ConfigEdit.Rename(List.of("n1"), "a", word))
                .isInstanceOf(BadInputException.class);
    }

    @Test
    void aChangeAppliesToAFileThatWasEditedElsewhereButNotOnTheSameLines() {
        Deployment files = files("A=1\nNodeName=n1\n", "");
        FileChange change = FileChange.between(
                        files.main(),
                        ConfigEditor.apply(files, List.of(add("n1", "x"))).main())
                .get(0);
        assertThat(change.applyTo(files("B=2\nA=1\nNodeName=n1\n", "").main())
                        .orElseThrow()
                        .file("slurm.conf")
                        .orElseThrow()
                        .text())
                .isEqualTo("B=2\nA=1\nNodeName=n1 Features=x\n");
        assertThat(change.applyTo(files("A=1\nNodeName=n1 Weight=2\n", "").main()))
                .isEmpty();
    }

    static IntStream seeds() {
        return IntStream.range(0, 300);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anEditChangesOnlyTheChosenNodesAndCanBeReversed(int seed) {
        Random random = new Random(seed);
        Deployment before = randomFiles(random);
        List<String> chosen = before.nodes().keySet().stream()
                .filter(name -> name.equals("n01") || random.nextInt(3) == 0)
                .toList();
        int kind = random.nextInt(7);
        ConfigEdit edit = List.of(
                        new ConfigEdit.Features(chosen, List.of("new"), List.of("ib")),
                        new ConfigEdit.Rename(chosen, "a", "z"),
                        new ConfigEdit.SetType(chosen, List.of(1), "z"),
                        new ConfigEdit.SetCores(chosen, List.of(0, 2), "4-7"),
                        new ConfigEdit.SetFlags(chosen, List.of("nvidia_gpu_env")),
                        new ConfigEdit.Share(chosen, ConfigEdit.Sharing.MPS, 100, true),
                        new ConfigEdit.Share(chosen, ConfigEdit.Sharing.OFF, 0, false))
                .get(kind);
        Deployment after = ConfigEditor.apply(before, List.of(edit));

        assertThat(after.nodes().keySet()).isEqualTo(before.nodes().keySet());
        before.nodes().forEach((name, old) -> {
            NodeConfig now = after.nodes().get(name);
            assertThat(address(name, now)).isEqualTo(address(name, old));
            assertThat(now.capacity()).isEqualTo(old.capacity());
            assertThat(now.devices())
                    .extracting(Device::file)
                    .containsExactlyInAnyOrderElementsOf(
                            old.devices().stream().map(Device::file).toList());
            if (!chosen.contains(name) || kind != 0) {
                assertThat(now.features()).isEqualTo(old.features());
            }
            if (!chosen.contains(name) || kind == 0) {
                assertThat(now.gresMeaning()).isEqualTo(old.gresMeaning());
            }
            if (chosen.contains(name)) {
                assertThat(tookEffect(kind, now)).as(name + " after " + edit).isTrue();
            }
        });
        assertThat(ConfigCheck.run(after, SlurmVersion.NEWEST)).noneMatch(Finding::isError);
        ConfigSet restored = after.main();
        for (FileChange change : FileChange.between(before.main(), after.main())) {
            restored = change.reversed().applyTo(restored).orElseThrow();
        }
        assertThat(restored.files()).isEqualTo(before.main().files());
        assertThat(comments(after)).isEqualTo(comments(before));
    }

    private static boolean tookEffect(int kind, NodeConfig node) {
        List<GresLine> gpus = node.devices().stream().map(Device::line).toList();
        return switch (kind) {
            case 0 -> node.features().contains("new") && !node.features().contains("ib");
            case 1 -> gpus.stream().allMatch(gpu -> gpu.type().equals("z"));
            case 2 -> gpus.stream().filter(gpu -> gpu.type().equals("z")).count() == 1;
            case 3 ->
                gpus.get(0).cores().equals("4-7")
                        && gpus.get(2).cores().equals("4-7")
                        && !gpus.get(1).cores().equals("4-7");
            case 4 -> gpus.stream().allMatch(gpu -> gpu.flags().equals(List.of("nvidia_gpu_env")));
            case 5 ->
                LongStream.of(Shares.perGpu(node, "mps")).allMatch(shares -> shares == 100)
                        && node.records("shard").isEmpty();
            default ->
                node.gres().stream().noneMatch(GresItem::isShared)
                        && node.records("shard").isEmpty();
        };
    }

    private static String address(String name, NodeConfig node) {
        return node.get("NodeAddr").isEmpty()
                ? ""
                : Hostlist.expand(node.get("NodeAddr"))
                        .get(node.slurmLines().get(0).nodes().indexOf(name));
    }

    private static List<String> comments(Deployment files) {
        return files.main().files().stream()
                .flatMap(file -> Pattern.compile("#.*").matcher(file.text()).results())
                .map(MatchResult::group)
                .toList();
    }

    private static Deployment randomFiles(Random random) {
        BinaryOperator<String> either = (one, other) -> random.nextBoolean() ? one : other;
        StringBuilder slurm = new StringBuilder();
        boolean plain = random.nextInt(4) == 0;
        StringBuilder gres = new StringBuilder(
                plain
                        ? "Name=gpu Type=a File=/dev/nvidia[2-3] # first\nName=gpu Type=a File=/dev/nvidia[0-1]\n"
                        : "# cards\n");
        for (int first = 1, last; first < 20; first = last + 1) {
            last = first + random.nextInt(6);
            String nodes = either.apply("NodeName=", "nodename = ") + "n[%02d-%02d]".formatted(first, last);
            boolean shards = random.nextBoolean();
            slurm.append(either.apply("", "NodeName=DEFAULT Features=ib" + either.apply("", ",d") + "\n"))
                    .append(nodes)
                    .append(either.apply("", " NodeAddr=10.0.0.[" + first + "-" + last + "]"))
                    .append(either.apply("\t", " \\\n   "))
                    .append("Gres=gpu:a:4")
                    .append(shards ? ",shard:a:8" : "")
                    .append(either.apply("", either.apply(" Feature=\"x,ib\"", " FEATURES=ib")))
                    .append(either.apply("\n", "  # note " + first + "\n\n"));
            gres.append(
                    plain
                            ? ""
                            : nodes + " Name=gpu Type=a "
                                    + either.apply(
                                            "Count=4 File=/dev/nvidia[0-3]",
                                            "file=/dev/nvidia[0,3] CPUs=0-3 # near\n" + nodes
                                                    + " Name=gpu Type=a Files=/dev/nvidia[1-2]")
                                    + "\n");
            gres.append(shards ? nodes + " Name=shard Type=a Count=8" + either.apply("", " # shared") + "\n" : "");
        }
        String end = either.apply("\n", "\r\n");
        return Deployment.local(ConfigSet.of(
                "",
                ConfigFile.of(
                        "slurm.conf",
                        "GresTypes=gpu,shard\nNodeName=DEFAULT Sockets=2 CoresPerSocket=4\nInclude nodes.conf\n"
                                .replace("\n", end)),
                ConfigFile.of("nodes.conf", slurm.toString().replace("\n", end)),
                ConfigFile.of(
                        "gres.conf",
                        either.apply(gres.toString(), gres.toString().strip()).replace("\n", end))));
    }
}
