package gresdeck.connectors.demo;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.plan.JournalView;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DemoClusterTest {
    @Test
    void jobsArriveStartAndEndWithoutEverColliding() {
        DemoCluster demo = new DemoCluster(new JournalView(List.of(), List.of()), Clock.systemUTC());
        Set<Long> ran = new HashSet<>();
        Cluster cluster = demo.read();
        for (int tick = 1; tick <= 90; tick++) {
            cluster = demo.read(Instant.now().plusSeconds(20L * tick));
            assertThat(cluster.notes()).isEmpty();
            cluster.jobs().stream().filter(Job::isOnNodes).forEach(job -> ran.add(job.id()));
        }
        Cluster last = cluster;
        assertThat(ran.stream().filter(id -> id > 5000 && last.job(id).isEmpty()))
                .hasSizeGreaterThan(30);
    }
}
