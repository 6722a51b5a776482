package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class GpuLabTest extends WithGresdeck {
    private Lab lab;

    private void takeLab(String version) {
        lab = Lab.shared(version);
        lab.resetGpus();
    }

    @AfterEach
    void mendLab() {
        if (lab != null) {
            lab.resetGpus();
        }
    }

    private JsonNode gpus(String node) {
        return gresdeck.run("gpus", node, "--json", lab.admin()).json().at("/nodes/0/gpus");
    }

    @OnBothSlurms
    void everyKindOfIdxLeadsToItsCard(String version) {
        takeLab(version);
        assertThat(gpus("gpu02").valueStream().map(gpu -> gpu.get("file").asString() + "=" + gpu.get("vendorIndex")))
                .containsExactly("/dev/nvidia0=2", "/dev/nvidia1=3", "/dev/nvidia2=0", "/dev/nvidia3=1");
        assertThat(gpus("gpu02").at("/0/uuid").asString())
                .isEqualTo(lab.on("gpu02", "nvidia-smi", "-i", "2", "--query-gpu=uuid", "--format=csv,noheader")
                        .strip());
        assertThat(gpus("mixed01").valueStream().map(gpu -> gpu.get("vendor").asString() + gpu.get("vendorIndex")))
                .containsExactly("nvidia0", "nvidia1", "nvidia2", "nvidia3", "nvidia4", "amd0", "amd1", "amd2");
        assertThat(gpus("mig01")
                        .valueStream()
                        .map(gpu -> gpu.get("uuid").asString().substring(0, 4)
                                + gpu.at("/readings/memory_total").asInt()))
                .containsExactly("MIG-40960", "MIG-10240", "MIG-10240", "MIG-10240");
        assertThat(gresdeck.run("compute-mode", "mixed01", "prohibited", "--gpus", "6", "--yes", lab.admin())
                        .failedWith(1))
                .contains("AMD");
        assertThat(gresdeck.run("compute-mode", "mig01", "exclusive-process", "--yes", lab.admin())
                        .failedWith(1))
                .contains("MIG");
    }

    @Test
    void aGpuInUseIsBlockedUnlessOverridden() {
        takeLab("24.11");
        String job = lab.submit(
                "alice", "echo \"0 $$ 512\" >/run/lab-gpus/procs; exec sleep 999", "--gres=gpu:1", "-w", "gpu01");
        lab.await("the job's process", () -> !gpus("gpu01").at("/0/processes").isEmpty());
        assertThat(gpus("gpu01").at("/0/processes/0").toString())
                .contains("\"user\":\"alice\"", "\"job\":\"" + job + "\"");
        lab.on("gpu01", "sh", "-c", "echo '3 1 100' >>/run/lab-gpus/procs");
        assertThat(gresdeck.run("compute-mode", "gpu01", "prohibited", "--yes", lab.admin())
                        .failedWith(1))
                .contains("IDX 0: in use by job " + job, "IDX 3: in use by python (pid 1, root)");
        assertThat(lab.modes("gpu01")).isEqualTo("DDDD");
        assertThat(gresdeck.run("compute-mode", "gpu01", "prohibited", "--skip-busy", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("go on giving the card to jobs");
        assertThat(lab.modes("gpu01")).isEqualTo("DPPD");
        gresdeck.run("compute-mode", "gpu01", "exclusive-process", "--gpus", "0", "--override", "--yes", lab.admin())
                .succeeded();
        assertThat(lab.modes("gpu01")).isEqualTo("EPPD");
        assertThat(gresdeck.run("compute-mode", "shard01", "exclusive-process", "--dry-run", lab.admin())
                        .out())
                .contains("breaks shards");
    }

    @OnBothSlurms
    void mpsStartsWithItsLimitsChangesAndStops(String version) {
        takeLab(version);
        gresdeck.run(
                        "mps",
                        "start",
                        "gpu02",
                        "--gpus",
                        "0-1",
                        "--threads",
                        "50",
                        "--memory",
                        "4G",
                        "--yes",
                        lab.admin())
                .succeeded();
        assertThat(lab.daemons("gpu02"))
                .hasSize(2)
                .anySatisfy(daemon -> assertThat(daemon)
                        .contains(
                                "\"devices\": \"" + gpus("gpu02").at("/0/uuid").asString() + "\"",
                                "\"percent\": 50.0",
                                "\"0\": \"4G\"",
                                "\"uid\": 0"));
        assertThat(gresdeck.run("mps", "start", "gpu02", "--per-node", "--yes", lab.admin())
                        .failedWith(1))
                .contains("Stop it first");
        gresdeck.run("mps", "set", "gpu02", "--gpus", "1", "--threads", "25", "--memory", "none", "--yes", lab.admin())
                .succeeded();
        assertThat(gresdeck.run("mps", "status", "gpu02", lab.admin())
                        .succeeded()
                        .out())
                .containsPattern("0 +running +50 % +4G")
                .containsPattern("1 +running +25 % +no limit")
                .containsPattern("2 +off");
        gresdeck.run("mps", "stop", "gpu02", "--yes", lab.admin()).succeeded();
        assertThat(lab.daemons("gpu02")).isEmpty();
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(gpus("gpu02").findValues("threads"))
                .extracting(JsonNode::asInt)
                .containsExactly(50, 25);
    }

    @Test
    void clientsBlockAStopAndAnOverrideNeverHangsOnThem() {
        takeLab("22.05");
        gresdeck.run(
                        "mps",
                        "start",
                        "mps01",
                        "--per-node",
                        "--multi-user",
                        "--memory",
                        "1G",
                        "--pipe-dir",
                        "/run/own-pipe",
                        "--yes",
                        lab.admin())
                .succeeded();
        assertThat(lab.daemons("mps01")).singleElement().asString().contains("multiuser", "\"2\": \"1G\"");
        lab.on("mps01", "touch", "/run/lab-gpus/mps-client");
        assertThat(gresdeck.run("mps", "set", "mps01", "--threads", "20", "--override", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("keeps its old limits");
        assertThat(gresdeck.run("mps", "stop", "mps01", "--yes", lab.admin()).failedWith(1))
                .contains("MPS clients");
        gresdeck.run("mps", "stop", "mps01", "--override", "--yes", lab.admin()).succeeded();
        assertThat(lab.daemons("mps01")).isEmpty();
    }

    @Test
    void eachFaultyNodeGetsItsOwnResultAndIsRetriedAlone() {
        try (Lab own = Lab.start("24.11")) {
            own.on("gpu01", "sh", "-c", "echo hang >/run/lab-gpus/fault");
            own.on("gpu02", "ip", "link", "set", "eth0", "down");
            own.on("gpu03", "sh", "-c", "echo lost 1 >/run/lab-gpus/fault");
            own.on("mps01", "sh", "-c", "echo mismatch >/run/lab-gpus/fault");
            own.on("shard01", "mount", "-t", "tmpfs", "-o", "mode=755", "none", "/etc/sudoers.d");
            assertThat(gresdeck.run(
                                    "compute-mode",
                                    "gpu[01-03],mixed01,mps01,shard01,cpu01",
                                    "exclusive-process",
                                    "--yes",
                                    own.admin())
                            .failedWith(1))
                    .containsPattern("gpu01 IDX 0-3: .*hangs")
                    .containsPattern("gpu02 IDX 0-3: .*Cannot reach")
                    .containsPattern("gpu03 IDX 1: .*GPU is lost")
                    .containsPattern("mps01 IDX 0-2: .*version mismatch")
                    .containsPattern("shard01 IDX 0-1: .*sudo")
                    .containsPattern("gpu03 IDX 0,2-3: .*finds none by its UUID")
                    .contains("done: mixed01 IDX 0-4");

            own.resetGpus();
            own.on("gpu02", "ip", "link", "set", "eth0", "up");
            own.on("shard01", "umount", "/etc/sudoers.d");
            gresdeck.run("finish", "--yes", own.admin()).succeeded();
            assertThat(Stream.of("gpu01", "gpu02", "gpu03", "mixed01", "shard01")
                            .map(own::modes))
                    .containsExactly("EEEE", "EEEE", "EEEE", "DDDDD", "EE");
        }
    }

    @Test
    void wantedSettingsAreSharedAndComeBackAfterAReboot() throws IOException {
        takeLab("22.05");
        List<Object> source = List.of("--settings-file", lab.folder.resolve("wanted.json"));
        gresdeck.run("compute-mode", "gpu02", "exclusive-process", "--gpus", "1", "--yes", source, lab.admin())
                .succeeded();
        gresdeck.run("mps", "start", "gpu02", "--gpus", "1", "--threads", "40", "--yes", source, lab.admin())
                .succeeded();
        Gresdeck colleague = new Gresdeck(home.resolve("colleague"));
        lab.resetGpus();
        assertThat(colleague.run("gpus", "gpu02", source, lab.admin()).out())
                .contains("wanted: Exclusive Process; wanted: 40 %");
        colleague.run("reapply", "--yes", source, lab.admin()).succeeded();
        List<Object> wanted = List.of("DEDD", lab.daemons("gpu02"));
        assertThat(wanted.toString()).contains(lab.modes("gpu02"), "40.0");

        lab.resetGpus();
        Path unit = Path.of(colleague
                .run("export", "systemd", home.resolve("units"), source, lab.admin())
                .succeeded()
                .out()
                .strip());
        Files.readAllLines(unit).stream()
                .filter(line -> line.startsWith("ExecStart="))
                .forEach(line -> lab.on("gpu02", "sh", "-c", line.substring("ExecStart=".length())));
        assertThat(List.of(lab.modes("gpu02"), lab.daemons("gpu02"))).isEqualTo(wanted);
    }

    @Test
    void filesThatSlurmdHasNotLoadedAreNotTrusted() {
        try (Lab own = Lab.start("24.11")) {
            own.on(
                    "head",
                    "sh",
                    "-c",
                    "sleep 1; sed -i '/^NodeName=mps01 Name=gpu/s/.0-2./[2,1,0]/' /etc/slurm/gres.conf");
            assertThat(gresdeck.run("compute-mode", "mps01", "prohibited", "--gpus", "0", "--yes", own.admin())
                            .failedWith(1))
                    .contains("cannot be matched");
            assertThat(own.modes("mps01")).isEqualTo("DDD");
        }
    }

    @OnBothSlurms
    void detectedLinesBoot(String version) throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings() + "NodeName=n[1-3] Sockets=2 CoresPerSocket=8 RealMemory=99\nPartitionName=p"
                        + " Nodes=ALL Default=YES DefMemPerCPU=1\n",
                "",
                "n1 0=A100-SXM4-80GB 1=A100-SXM4-80GB 2=GeForce_RTX_3090 3=GeForce_RTX_3090\nn2"
                        + " renderD128=MI210\nn3 0=A100+3g.40gb@2+1g.10gb@7\n");
        try (Lab own = Lab.start(version, cluster, Map.of())) {
            gresdeck.run("detect", "n[1-3]", "--yes", own.admin()).succeeded();
            assertThat(own.configText())
                    .contains(
                            "Type=a100 File=/dev/nvidia[0-1] Cores=0-7",
                            "Type=rtx_3090 File=/dev/nvidia[2-3] Cores=8-15",
                            "Type=mi210 File=/dev/dri/renderD128 Flags=amd_gpu_env");
            Stream.of("rtx_3090:2", "mi210:1", "1g.10gb:1").forEach(gres -> own.runJob("alice", "--gres=gpu:" + gres));
            assertThat(gresdeck.run("gpus", "n3", own.admin()).succeeded().out())
                    .contains("MIG-");
        }
    }

    @Test
    void valuesAreCheckedBeforeAnythingIsSent() {
        Map.of(
                        "compute-mode h15 exclusive-thread",
                        "no longer exists",
                        "compute-mode h15 default --gpus 8",
                        "no IDX 8",
                        "mps start a07 --threads 150",
                        "1 to 100",
                        "mps start a07 --threads 0",
                        "1 to 100",
                        "mps start a07 --memory lots",
                        "not a memory size",
                        "mps start a07 --pipe-dir /x/$(id)",
                        "MPS directory",
                        "mps set a07",
                        "Name a thread percentage")
                .forEach((command, cause) -> assertThat(gresdeck.run(List.of(command.split(" ")), "--demo", "--yes")
                                .failedWith(2))
                        .contains(cause));
    }

    @Test
    void anUndoneModeIsNotWantedOfACardThatAColleagueHasSet() {
        takeLab("22.05");
        gresdeck.run("compute-mode", "gpu01", "prohibited", "--yes", lab.admin())
                .succeeded();
        new Gresdeck(home.resolve("colleague"))
                .run("compute-mode", "gpu01", "exclusive-process", "--gpus", "1", "--yes", lab.admin())
                .succeeded();
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        gresdeck.run("reapply", "--yes", lab.admin());
        assertThat(lab.modes("gpu01")).isEqualTo("DEDD");
    }
}
