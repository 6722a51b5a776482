package gresdeck.connectors.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.connectors.demo.DemoCluster;
import gresdeck.connectors.gpu.SavedHealth;
import gresdeck.connectors.gpu.VendorSamples;
import gresdeck.connectors.slurm.SavedOutput;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.ConfigEditor;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.doctor.DoctorInput;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.MigProfile;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.kernel.LogTimes;
import gresdeck.model.place.Forecast;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.plan.JournalView;
import gresdeck.model.query.Filter;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each parser with what must hold for any text: it is read, or refused with a cause. The samples seed the tests and Jazzer. */
enum Parser {
    HOSTLIST(Parser::hostlist, () -> List.of("gpu[01-03,07],login", "r[1-2]n[008-012] x9", "/dev/nvidia[0-3]")),
    GRES(
            text -> {
                GresText.parse(text).forEach(item -> assertThat(item.count()).isNotNegative());
                GresText.gpusInTres(text);
            },
            () -> List.of(
                    "gpu:a100:2(IDX:0,3),shard:l40s:3(2/4,-/4)",
                    "gpu:(null):2(S:0-1),mps:1K",
                    "cpu=4,gres/gpu:a100=2,gres:gpu:2",
                    "gpu(CNT:2)")),
    SCONTROL(
            Parser::scontrol,
            () -> List.of(
                    recorded("slurm-26.05/nodes.txt", 3000) + recorded("slurm-26.05/jobs.txt", 4000),
                    recorded("slurm-22.05/jobs.txt", 5000),
                    recorded("slurm-22.05/partitions.txt", 2000) + recorded("slurm-22.05/nodes.txt", 2000),
                    "{\"nodes\":[{\"name\":\"n1\",\"state\":[\"MIXED\"],\"gres\":\"gpu:2\",\"gres_used\":\"gpu:1(IDX:0)\",\"cpus\":4}],\"jobs\":[{\"job_id\":1,\"job_state\":[\"RUNNING\"],\"nodes\":\"n1\",\"gres_detail\":[\"gpu:1(IDX:0)\"],\"time_limit\":{\"set\":true,\"number\":5}}]}")),
    CONFIG(
            Parser::config,
            () -> List.of(
                    recorded("slurm-22.05/slurm.conf", 9000) + "\f" + recorded("slurm-22.05/gres.conf", 9000),
                    "GresTypes=gpu\nNodeName=n[1-2] Gres=gpu:2 \\\n Feature=a # c\nPartitionName=p"
                            + " Nodes=ALL\n\fAutoDetect=nvml\nName=gpu File=/dev/nvidia[0-1] Cores=0 Links=-1,2\n")),
    SBATCH(
            text -> Forecast.of(Demo.POOL, Request.parse(text).with("uid", "dana")),
            () -> List.of(
                    "sbatch -N2-3 --gres=gpu:a100:2 -C '[ib|ada]&(a|b*2)' --mem=4G -t 1-0:30 job.sh",
                    "#!/bin/bash\n#SBATCH -n4 --gpus-per-task=1 -w h[01-02]\n#SBATCH --cpus-per-gpu 4 -p train\nsrun x",
                    "sbatch -q high -A biology --switches=1@30 -d afterok:4801 -b now+1hour -L a:2 -a 1-9%2"
                            + " -B2:4 --tmp=1G --tres-per-task=gres/gpu:2",
                    "srun --gres=mps:50 -p interactive --exclusive -c2")),
    ACCOUNTING(
            Parser::everyQuery,
            () -> Stream.of(
                            "sacctmgr-show-qos.txt",
                            "sacctmgr-show-assoc.txt",
                            "scontrol-show-assoc_mgr.txt",
                            "sprio.txt",
                            "scontrol-show-licenses.txt",
                            "topology.txt",
                            "../topology-26.05/topology.yaml")
                    .map(name -> recorded("production-24.11/" + name, 100_000))
                    .toList()),
    HEALTH(
            text -> SavedHealth.parse(text.lines(), new LogTimes(ZoneOffset.UTC, Instant.EPOCH, Instant.EPOCH))
                    .scans()
                    .forEach(Doctor::examineSaved),
            () -> List.of(
                    "Feb 14 05:03:41 n1 kernel: [ 9.1] NVRM: Xid (PCI:0000:01:00 GPU-I:05): 94, pid=7,"
                            + " Contained\n2024-11-15T12:02:03,470068+00:00 nvidia-nvswitch1: SXid"
                            + " (PCI:0000:06:00.0): 20034, Fatal, Link\n4,9,125,-;NVRM: The NVIDIA GPU"
                            + " 0000:b3:00.0\\x0a fallen off the bus and is not responding\n[Sun Feb 23 16:24:18"
                            + " 2025] gresdeck: reset PCI:0000:01:00",
                    """
                    ==NVSMI LOG==
                    Driver Version : 535
                    GPU 00000000:07:00.0
                        Remapped Rows
                            Pending : Yes
                    """,
                    "uuid, remapped_rows.failure\nGPU-1, Yes\n",
                    "GPU 0: A (UUID: GPU-1)\n Link 0: 25 GB/s\n Link 1: <inactive>\n",
                    "{\"DCGM"
                            + " Diagnostic\":{\"test_categories\":[{\"tests\":[{\"name\":\"a\",\"results\":[{\"entity_id\":1,\"status\":\"Fail\",\"warnings\":[{\"warning\":\"w\"}]}]}]}]}}")),
    MIG_PROFILES(
            text -> MigProfile.memorySlices(MigProfile.parse(text)),
            () -> List.of(
                    "|   0  MIG 1g.10gb       19     7/7        9.50       No     14 |\nGPU  0 Profile ID 19 Placements: {0,1,2,3,4,5,6}:1\n")),
    FILTER(
            text -> Filter.parse(text)
                    .matches(Demo.CLUSTER, Demo.CLUSTER.nodes().get(0)),
            () -> List.of("h[01-04] type:h1*,a100 -user:alice free>=2 reason:\"a b\"")),
    CARDS(
            VendorSamples::readAsEveryVendor,
            () -> List.of(
                    recorded("h200/busy.xml", 30_000),
                    "[{\"gpu\":0,\"bdf\":\"0000:05:00.0\",\"render\":\"renderD128\",\"usage\":{\"gfx_activity\":{\"value\":3}},\"process_list\":[{\"process_info\":{\"pid\":4}}]}]",
                    "{\"card0\":{\"GPU use (%)\":\"3\"},\"system\":{\"PID7\":\"python, 1\"}}",
                    "Gres Name=gpu Type=a Count=2 File=/dev/nvidia[0-1]\nGPU 0: A (UUID: GPU-1)\nGPU0 X 0-7 0"));

    private static final class Demo {
        static final DemoCluster DEMO = new DemoCluster(new JournalView(List.of(), List.of()), Clock.systemUTC());
        static final Cluster CLUSTER = DEMO.read();
        static final Pool POOL = Pool.of(CLUSTER, Map.of()).with(SchedulerFacts.read(new Query.Source() {
            @Override
            public <T> Answer<T> get(Query<T> query) {
                return DEMO.ask(query).map(query.parser());
            }
        }));
    }

    @SuppressWarnings("ImmutableEnumChecker") // Neither function has state.
    private final Consumer<String> reader;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Supplier<List<String>> samples;

    Parser(Consumer<String> reader, Supplier<List<String>> samples) {
        this.reader = reader;
        this.samples = samples;
    }

    List<String> samples() {
        return samples.get();
    }

    /** Returns whether it was read. Anything but a refusal is thrown on. */
    boolean reads(String text) {
        try {
            reader.accept(text);
            return true;
        } catch (BadInputException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
            return false;
        }
    }

    /** Whole records, up to about that many characters. */
    private static String recorded(String name, int length) {
        try {
            String text = Files.readString(Path.of(System.getProperty("gresdeck.checkout", ".."), "testdata", name));
            return text.length() <= length ? text : text.substring(0, text.lastIndexOf("\n\n", length) + 2);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void hostlist(String text) {
        List<String> names = Hostlist.expand(text);
        if (names.size() < 1000) {
            assertThat(Hostlist.expand(Hostlist.foldInOrder(names))).isEqualTo(names);
            assertThat(Set.copyOf(Hostlist.expand(Hostlist.fold(names)))).isEqualTo(Set.copyOf(names));
        }
    }

    private static void scontrol(String text) {
        SavedOutput output = new SavedOutput(ZoneOffset.UTC);
        output.add(PastedText.clean(text));
        Cluster cluster = output.assemble(Instant.EPOCH);
        cluster.nodes()
                .forEach(node -> node.gpus()
                        .forEach(gpu -> assertThat(gpu.use() == Gpu.Use.FREE
                                        && !gpu.holders().isEmpty())
                                .as("a held GPU shows as free")
                                .isFalse()));
        examine(cluster, DoctorInput.Config.missing("none"));
    }

    /** A form feed parts slurm.conf from gres.conf. */
    private static void config(String text) {
        String[] parts = (text + "\f").split("\f", -1);
        Deployment files = Deployment.local(
                ConfigSet.of("", ConfigFile.of("slurm.conf", parts[0]), ConfigFile.of("gres.conf", parts[1])));
        examine(
                ConfiguredCluster.of(files.main(), Instant.EPOCH),
                new DoctorInput.Config(Optional.of(files), ConfigCheck.run(files, SlurmVersion.NEWEST), "", false));
        files.nodes().keySet().stream().findFirst().ifPresent(node -> {
            Draft draft = Draft.of(
                    files,
                    List.of(new ConfigEdit.Features(List.of(node), List.of("added"), List.of())),
                    SlurmVersion.NEWEST);
            assertThat(draft.after().nodes().keySet()).isEqualTo(files.nodes().keySet());
            Deployment retired = ConfigEditor.apply(files, List.of(new RemoveNodes(List.of(node))));
            assertThat(retired.nodes()).doesNotContainKey(node);
            assertThat(ConfigMeaning.of(files).differencesTo(ConfigMeaning.of(retired)))
                    .anyMatch(one -> one.removes(Difference.Subject.NODE));
            assertThat(draft.after().nodes().get(node).features()).contains("added");
        });
    }

    private static void examine(Cluster cluster, DoctorInput.Config config) {
        Doctor.examine(new DoctorInput(
                cluster,
                config,
                new DoctorInput.Cards(
                        Map.of(), new ReadingHistory(Map.of()), Optional.empty(), DoctorInput.Cards.USUAL_IDLE),
                Optional.empty()));
    }

    /** A query that is given another one's output must refuse it as cleanly as spoiled output of its own. */
    private static void everyQuery(String text) {
        for (Query<?> query : Catalog.QUERIES) {
            try {
                assertThat(query.parser().apply(text)).isNotNull();
            } catch (BadInputException refusal) {
                assertThat(refusal.getMessage()).isNotBlank();
            }
        }
    }
}
