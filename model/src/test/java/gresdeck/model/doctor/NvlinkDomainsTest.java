package gresdeck.model.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.queue.Topology;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NvlinkDomainsTest {
    private static final Topology RACKS = Topology.parse("BlockName=r1 Nodes=n[1-4]\nBlockName=r2 Nodes=n[5-8]");

    /** One letter for each node names its domain, and a dash none. */
    private static List<String> findings(String domains) {
        return NvlinkDomains.compare(
                        RACKS,
                        node -> Stream.of(String.valueOf(domains.charAt(node.charAt(1) - '1')))
                                .filter(name -> !name.equals("-"))
                                .toList())
                .stream()
                .map(found -> found.finding().nodes() + " " + found.finding().message())
                .toList();
    }

    @Test
    void blocksThatMatchOrReportNoDomainAreNoFinding() {
        assertThat(findings("aa-abbbb")).isEmpty();
        assertThat(findings("--------")).isEmpty();
    }

    @Test
    void aNodeInTheWrongBlockIsNamedFromBothSides() {
        assertThat(findings("aaabbbbb"))
                .satisfiesExactly(
                        text -> assertThat(text).startsWith("[n4] The block r1 spans 2 NVLink domains"),
                        text -> assertThat(text)
                                .startsWith("[n4] One NVLink domain is spread over block r1, block r2"));
    }
}
