package gresdeck.connectors.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.GpuProcess;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The recorded H200, and other sites' output where that lies beside the checkout. */
class VendorOutputTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("gresdeck.checkout", ".."))
            .toAbsolutePath()
            .normalize();

    private static String h200(String name) throws IOException {
        return Files.readString(CHECKOUT.resolve("testdata/h200/" + name));
    }

    private static Map<String, String> others(String folder) throws IOException {
        Path path = CHECKOUT.resolveSibling("shared/public").resolve(folder);
        assumeTrue(Files.isDirectory(path), "the collection of other sites' files is not beside the checkout");
        Map<String, String> texts = new TreeMap<>();
        try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.toList()) {
                texts.put(file.getFileName().toString(), PastedText.decode(Files.readAllBytes(file)));
            }
        }
        return texts;
    }

    private static int count(String pattern, String text) {
        return (int) Pattern.compile(pattern).matcher(text).results().count();
    }

    @Test
    void readsARealH200() throws IOException {
        Card card = NvidiaSmi.read(h200("mps.xml"), "").cards().get(0);
        assertThat(List.of(
                        card.file(),
                        card.uuid(),
                        card.bus(),
                        ComputeMode.valueOf(card.settings().get(ComputeMode.SETTING_ID))))
                .containsExactly(
                        "/dev/nvidia0",
                        "GPU-11111111-2222-3333-4444-555555555555",
                        "0000:00:06.0",
                        ComputeMode.DEFAULT);
        assertThat(card.metrics())
                .containsEntry(Metric.POWER, 123.61)
                .containsEntry(Metric.MEMORY_TOTAL, 143771.0)
                .containsEntry(Metric.ECC_ERRORS, 0.0)
                .hasSize(7);
        assertThat(card.processes().stream().filter(GpuProcess::isWork).map(GpuProcess::pid))
                .containsExactly(920L);
        assertThat(NvidiaSmi.read(h200("idle.xml"), "").cards().get(0).processes())
                .isEmpty();
    }

    @Test
    void aProcessNameCannotAddACardOrBreakTheReport() throws IOException {
        String xml = h200("busy.xml")
                .replace(
                        "/tmp/hold",
                        "a&b</gpu>\n<gpu id=\"x\"><minor_number>1</minor_number>\u0001\nFailed to initialize NVML");
        NvidiaSmi.Report report = NvidiaSmi.read(xml, "");
        assertThat(report.failures()).isEmpty();
        assertThat(report.cards())
                .singleElement()
                .satisfies(card -> assertThat(card.processes().get(0).name()).startsWith("a&b</gpu>"));
    }

    @Test
    void everyXmlReportGivesAllItsCardsInstancesAndProcesses() throws IOException {
        others("nvidia-smi/xml").forEach((name, xml) -> {
            List<Card> cards = NvidiaSmi.read(xml, "").cards();
            assertThat(cards)
                    .as(name)
                    .hasSize(count("</gpu>", xml))
                    .allMatch(card -> !card.name().isEmpty());
            assertThat(cards.stream().flatMap(card -> card.instances().stream()))
                    .as(name)
                    .hasSize(count("<mig_device>", xml));
            assertThat(cards.stream().flatMap(card -> card.processes().stream()))
                    .as(name)
                    .hasSize(count("<process_info>", xml));
        });
        assertThat(ResolvedGpu.resolve(
                                0,
                                List.of("/dev/nvidia0"),
                                NvidiaSmi.read(others("nvidia-smi/xml").get("pai-out_of_order.xml"), "")
                                        .cards(),
                                ScanFault.NO_CARD)
                        .card()
                        .index())
                .isEqualTo(3);
    }

    @Test
    void listsTopologiesAndFailuresAreRead() throws IOException {
        others("nvidia-smi/list")
                .forEach((name, text) -> assertThat(NvidiaSmi.list(text).stream()
                                .mapToInt(card -> 1 + card.instances().size())
                                .sum())
                        .as(name)
                        .isEqualTo(count("UUID:", text)));
        others("nvidia-smi/topo")
                .forEach((name, text) -> assertThat(NvidiaSmi.affinity(text))
                        .as(name)
                        .hasSize(name.charAt(0) - '0')
                        .allSatisfy((index, cpus) -> assertThat(cpus).hasSizeGreaterThan(7)));
        String healthy = h200("idle.xml");
        others("nvidia-smi/fail").forEach((name, text) -> {
            assertThat(NvidiaSmi.read(text + "\n" + healthy, "").failures())
                    .as(name)
                    .hasSize(1);
            assertThat(NvidiaSmi.read(text + "\n" + healthy, "").cards()).hasSize(1);
        });
    }

    @Test
    void everyAmdReportGivesAllItsCards() throws IOException {
        others("amd").forEach((name, json) -> {
            boolean rocm = name.startsWith("rocm");
            List<Card> cards = rocm ? AmdSmi.fromRocmSmi(json, Map.of()) : AmdSmi.fromAmdSmi(List.of(json), Map.of());
            assertThat(cards).as(name).hasSize(count(rocm ? "\"card\\d+\"" : "\"gpu\": \\d", json));
            assertThat(cards)
                    .as(name)
                    .allMatch(card -> (rocm || name.contains("metric"))
                            ? card.metrics().keySet().containsAll(ReadingHistory.KEPT)
                                    && card.metrics().get(Metric.MEMORY_TOTAL) < 300_000
                            : !card.bus().isEmpty());
        });
    }

    @Test
    void aDaemonThatGresdeckDidNotStartIsReadFromTheRealReplies() throws IOException {
        ScanOutput output = new ScanOutput(
                "\nM mps /tmp/mps/pipe /tmp/mps/log 0 no other\nthreads 50.0\nmemory 4G\nserver 1\n\nM mps"
                        + " /tmp/nvidia-mps /var/log/nvidia-mps all no other\nCannot find MPS control daemon"
                        + " process\n",
                "M");
        assertThat(output.daemons(NvidiaSmi.read(h200("mps.xml"), "").cards()))
                .containsExactly(new MpsDaemon(
                        List.of("GPU-11111111-2222-3333-4444-555555555555"),
                        new MpsSettings(50, "4G", false, "/tmp/mps/pipe", "/tmp/mps/log"),
                        1,
                        1,
                        false,
                        true));
    }

    @Test
    void entitiesAreNeverExpanded() {
        NvidiaSmi.Report report = NvidiaSmi.read(
                "<!DOCTYPE x [<!ENTITY a \"&b;&b;\"><!ENTITY b SYSTEM \"file:///dev/zero\">]><gpu"
                        + " id=\"1\"><uuid>&a;</uuid></gpu>",
                "");
        assertThat(report.cards()).isEmpty();
        assertThat(report.failures()).singleElement().asString().contains("malformed");
    }
}
