package gresdeck.connectors.slurm;

import static gresdeck.connectors.slurm.Texts.job;
import static gresdeck.connectors.slurm.Texts.node;
import static gresdeck.connectors.slurm.Texts.read;
import static gresdeck.connectors.slurm.Texts.uses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Output that other Slurm tools are known to misread. */
class TrickyInputsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Gres=gpu:4(S:0-1) GresUsed=gpu:(null):4(IDX:0-3)                        | whole whole whole whole
            Gres=gpu:a100:4 GresUsed=gpu:a100:2(IDX:0,3)                            | whole free free whole
            Gres=gpu:4,shard:16 GresUsed=gpu:0(IDX:N/A),shard:1(1/4,0/4,0/4,0/4)    | shared free free free
            Gres=gpu:a:2,shard:a:8 GresUsed=gpu:a:1(IDX:0),shard:a:2(-/4,2/4)       | whole shared
            Gres=gpu:a:2,mps:a:200 GresUsed=gpu:a:0(IDX:N/A),mps:a:1(IDX:1)         | free shared
            Gres=gpu:h100:6 GresUsed=gpu:h100:5(IDX:0-4) AllocTRES=cpu=64           | whole whole whole whole whole free
            Gres=gpu:2 GresUsed=gpu:1(IDX:0) State=MIXED+DRAIN                      | whole unavailable
            Gres=gpu:2 GresUsed=gpu:1                                               | unknown unknown
            Gres=gpu:2 GresUsed=gpu:2                                               | whole whole
            Gres=gpu:4 GresUsed=gpu:3(IDX:0,2-)                                     | whole unknown unknown unknown
            Gres=gpu:2 CfgTRES=cpu=64 AllocTRES=cpu=4                               | unknown unknown
            Gres=gpu:2 CfgTRES=gres/gpu=2 AllocTRES=cpu=4                           | free free
            Gres=gpu:a100:1 CfgTRES=gres/gpu=1 AllocTRES=gres/gpu=1,gres/gpu:a100=1 | whole
            Gres=gpu:a:1,gpu:b:2,shard:a:4,shard:b:8 GresUsed=shard:a:0(0/4),shard:b:1(0/4,1/4) | free free shared
            """)
    void theNodesOwnAccount(String fields, String expected) {
        assertThat(uses(read(node(fields)))).containsExactly(expected.split(" "));
    }

    @Test
    void indicesRunAcrossTypes() {
        assertThat(read(node("Gres=gpu:turing:1,gpu:ampere:3")).nodes().get(0).gpus())
                .extracting(Gpu::type)
                .containsExactly("turing", "ampere", "ampere", "ampere");
    }

    @Test
    void typesInUseOverruleTheListedOrder() {
        List<Gpu> gpus = read(node("Gres=gpu:a:2,gpu:b:1 GresUsed=gpu:a:0(IDX:N/A),gpu:b:1(IDX:1)"))
                .nodes()
                .get(0)
                .gpus();
        assertThat(gpus).extracting(Gpu::type).containsExactly("a", "b", "a");
    }

    @Test
    void aMigInstanceIsOneGpu() {
        assertThat(read(node("Gres=gpu:nvidia_h200_nvl_4g.71gb:1"))
                        .nodes()
                        .get(0)
                        .gpus())
                .singleElement()
                .extracting(Gpu::migProfile)
                .isEqualTo(Optional.of("4g.71gb"));
    }

    @Test
    void aJobWithACountAndNoIndexHoldsWhatNoOtherExplains() {
        String full = node("Gres=gpu:2 GresUsed=gpu:2");
        assertThat(uses(read(full, job(1, "x", "alice", "gpu(CNT:2)", "")))).containsExactly("whole:1", "whole:1");
        assertThat(uses(read(full, job(1, "x", "alice", "gpu(CNT:1)", "")))).containsExactly("whole", "whole");
        assertThat(uses(read(full, job(1, "x", "alice", "gpu(CNT:2)", "") + job(2, "x", "bob", "gpu(CNT:2)", ""))))
                .containsExactly("whole", "whole");
    }

    @Test
    void aRecordThatIsLeftOutIsNamedWithItsCause() {
        Cluster cluster = read(
                node("Gres=gpu:2 GresUsed=gpu:2(IDX:0-1)"),
                job(1, "x", "alice", "gpu:1(IDX:0)", "")
                        + job(2, "x", "bob", "gpu:1(IDX:1)", "").replace(" NodeList=n1", " NodeList=n[1-999999999]"));
        assertThat(uses(cluster)).containsExactly("whole:1", "whole");
        assertThat(cluster.notes()).singleElement().asString().contains("job 2 was left out", "n[1-999999999]");
    }

    @Test
    void aNodeMayHaveNoGpus() {
        assertThat(read(node("Gres=(null)")).nodes())
                .singleElement()
                .extracting(Node::gpus)
                .isEqualTo(List.of());
    }

    @Test
    void anOldMarkIsAFlag() {
        assertThat(read(node("State=DOWN*+DRAIN")).nodes().get(0).state().words())
                .containsExactly("DOWN", "NOT_RESPONDING", "DRAIN");
    }

    @Test
    void theReasonRunsUpToTheStamp() {
        Node node = read(node(
                        "State=DOWN\n   Reason=prolog job=42: State=IDLE service down [root@2026-01-01T00:00:00]"))
                .nodes()
                .get(0);
        assertThat(node.reason())
                .isEqualTo(new Reason(
                        "prolog job=42: State=IDLE service down", "root", Instant.parse("2026-01-01T00:00:00Z")));
        assertThat(node.state().isDown()).isTrue();
    }

    @Test
    void aReasonMayHaveSeveralLines() {
        assertThat(read(node("State=DOWN\n   Reason=one [root@2026-01-01T00:00:00]\n          NodeName=two"))
                        .nodes())
                .singleElement()
                .extracting(node -> node.reason().text())
                .isEqualTo("one\nNodeName=two");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JobId=9 ArrayJobId=8 ArrayTaskId=1      | 8_1
            JobId=9 ArrayJobId=9 ArrayTaskId=1-10%2 | 9_[1-10%2]
            JobId=9 HetJobId=100 HetJobOffset=1     | 100+1
            """)
    void jobsAreLabelledAsSqueueDoes(String header, String label) {
        assertThat(read(job(9, "a b", "alice", "", "").replace("JobId=9", header))
                        .jobs())
                .extracting(Job::id, Job::label, Job::name)
                .containsExactly(tuple(9L, label, "a b"));
    }

    @Test
    void aJobThatAskedForNoneHoldsNone() {
        Cluster cluster = read(
                node("Gres=gpu:titanrtx:1 GresUsed=gpu:titanrtx:0(IDX:N/A)"),
                job(1, "x", "alice", "", "") + "   TresPerNode=gpu:titanrtx:0\n");
        assertThat(uses(cluster)).containsExactly("free");
        assertThat(cluster.jobs().get(0).gpuRequest()).isEmpty();
    }

    @Test
    void aCompletingJobIsStillOnItsNodeAndAFinishedOneIsNot() {
        String node = node("Gres=gpu:1 GresUsed=gpu:1(IDX:0)");
        String job = job(1, "x", "alice", "gpu:1(IDX:0)", "");
        assertThat(uses(read(node, job.replace("RUNNING", "COMPLETING")))).containsExactly("whole:1");
        assertThat(uses(read(node, job.replace("RUNNING", "SUSPENDED")))).containsExactly("whole:1");
        assertThat(uses(read(node, job.replace("RUNNING", "COMPLETED")))).containsExactly("whole");
    }

    @Test
    void jobsSayWhichUntypedGpusAreHeld() {
        assertThat(uses(read(node("Gres=gpu:3 GresUsed=gpu:1"), job(1, "x", "alice", "gpu:1(IDX:1)", ""))))
                .containsExactly("free", "whole:1", "free");
        assertThat(uses(read(node("Gres=gpu:3 GresUsed=gpu:2"), job(1, "x", "alice", "gpu:1(IDX:1)", ""))))
                .containsExactly("unknown", "whole:1", "unknown");
    }

    @Test
    void theOldestSpellingOfIdxIsRead() {
        assertThat(uses(read(job(1, "x", "alice", "gpu(IDX:1)", "").replace("GRES=", "GRES_IDX="))))
                .containsExactly("unknown", "whole:1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"state\":\"idle\",\"state_flags\":[\"DRAIN\"]", "\"state\":[\"IDLE\",\"DRAIN\"]"})
    void bothJsonSpellingsOfAStateAreDrained(String state) {
        assertThat(read("{\"nodes\":[{\"name\":\"n1\"," + state + "}]}")
                        .nodes()
                        .get(0)
                        .state()
                        .words())
                .containsExactly("IDLE", "DRAIN");
    }
}
