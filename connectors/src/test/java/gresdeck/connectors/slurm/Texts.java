package gresdeck.connectors.slurm;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** Small scontrol outputs for tests. */
final class Texts {
    private Texts() {}

    static Cluster read(String... texts) {
        SavedOutput output = new SavedOutput(ZoneOffset.UTC);
        Stream.of(texts).forEach(text -> assertThat(output.add(text)).isTrue());
        return output.assemble(Instant.EPOCH);
    }

    static String node(String fields) {
        return "NodeName=n1 CPUAlloc=4 CPUTot=64\n   " + fields + (fields.contains("State=") ? "" : "\n   State=MIXED")
                + "\n\n";
    }

    static String job(int id, String name, String user, String gres, String comment) {
        return "JobId=" + id + " JobName=" + name + "\n" + fields(user, gres)
                + (comment.isEmpty() ? "" : "   Comment=" + comment + "\n")
                + "   StdErr=/dev/null\n   StdIn=/dev/null\n\n";
    }

    static String fields(String user, String gres) {
        return """
                   UserId=%s(1000) GroupId=users(100)
                   Priority=1 Account=(null)
                   JobState=RUNNING Reason=None
                   SubmitTime=2026-01-01T00:00:00
                   Partition=p
                   NodeList=n1
                   NumNodes=1
                     Nodes=n1 CPU_IDs=0 Mem=1 GRES=%s
                   MinCPUsNode=1
                   WorkDir=/tmp
                """.formatted(user, gres);
    }

    /** Each GPU of the first node as its use and holders, such as "whole:12". */
    static List<String> uses(Cluster cluster) {
        return cluster.nodes().get(0).gpus().stream()
                .map(gpu -> gpu.use().word()
                        + gpu.holders().stream()
                                .map(holder -> ":" + holder.job().id())
                                .collect(joining()))
                .toList();
    }
}
