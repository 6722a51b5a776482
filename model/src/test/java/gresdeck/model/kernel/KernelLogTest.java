package gresdeck.model.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelLogTest {
    private static final String XID = "NVRM: Xid (PCI:0000:3b:00): ";
    private static final LogTimes TIMES = new LogTimes(ZoneOffset.UTC, Instant.parse("2026-01-10T00:00:00Z"), null);

    private static KernelLog parse(String... lines) {
        return KernelLog.parse(Stream.of(lines), TIMES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
'' | |
'[171167.620236] ' | |
'[   12.5] [  T123] ' | |
'<4>[   12.5] ' | |
'4,901,12500000,-;' | |
'kernel: ' | |
'[  +0.000012] ' | |
'[Sun Feb 23 16:24:18 2025] ' | 2025-02-23T16:24:18Z |
'2024-11-15T12:02:03,470068+01:00 ' | 2024-11-15T11:02:03.470068Z |
'kern  :warn  : 2025-01-21T02:21:33,5+00:00 ' | 2025-01-21T02:21:33.5Z |
'Dec 30 05:03:41 gpu01 kernel: [ 9.1] ' | 2025-12-30T05:03:41Z | gpu01
'Jan  4 05:03:41 gpu01 kernel: ' | 2026-01-04T05:03:41Z | gpu01
'2025-02-14T05:03:41+0100 gpu01 kernel: ' | 2025-02-14T04:03:41Z | gpu01
'Fri 2025-02-14 05:03:41 UTC gpu01 kernel: ' | 2025-02-14T05:03:41Z | gpu01
'1700000000.250000 gpu01 ' | 2023-11-14T22:13:20.25Z | gpu01
'gpu07: [   12.5] ' | | gpu07
'/var/log/kern.log:Jan  4 05:03:41 g kernel: ' | 2026-01-04T05:03:41Z | g
""")
    void everyUsualPrefixIsRead(String prefix, Instant at, String host) {
        assertThat(parse(prefix + XID + "79, GPU has fallen off the bus.").events())
                .singleElement()
                .extracting(KernelEvent::code, KernelEvent::pci, KernelEvent::at, KernelEvent::host)
                .containsExactly(79, "0000:3b:00", at, host == null ? "" : host);
    }

    @Test
    void aProcessNameForgesNothingAndACutLineIsLeftOut() {
        KernelLog log = parse(
                "[1.0] audit: comm=\"" + XID + "79, x\"",
                "Jan  4 05:03:41 gpu01 alice: " + XID + "79, x",
                "[2.0] " + XID + "149, pid=1, name=Fatal XC0 i0, NETIR Nonfatal XC0 i0 Link 01",
                "[3.0] " + XID + "13, pid=1, name=a " + XID + "48, b",
                "[4.0] " + XID + "7");
        assertThat(log.events())
                .extracting(KernelEvent::code, event -> event.meaning().needs())
                .containsExactly(tuple(149, NeededAction.WATCH), tuple(13, NeededAction.RESTART_JOB));
    }

    @Test
    void aBurstIsOneEventLedByItsWorstLine() {
        Stream<String> storm =
                IntStream.range(0, 600).mapToObj(second -> "[" + second + ".0] " + XID + "13, exception");
        KernelLog log = KernelLog.parse(
                Stream.concat(
                        storm,
                        Stream.of(
                                "[600.0] " + XID + "43, stopped",
                                "[900.0] " + XID + "94, contained",
                                "[901.0] " + XID + "48, DBE")),
                TIMES);
        assertThat(log.bursts())
                .extracting(Burst::sentence)
                .containsExactly(
                        "Xid 13: engine exception, with Xid 43 (601 lines).",
                        "Xid 48: double-bit ECC error, with Xid 94 (2 lines).");
    }

    @Test
    void aResetEndsOnlyWhatItMendsAndABootEndsAll() {
        String reset = KernelLog.RESET_MARK + "0000:3b:00.0 at 1";
        assertThat(parse(XID + "48, a", reset, XID + "95, b").bursts())
                .extracting(Burst::pending)
                .containsExactly(false, true);
        assertThat(parse(XID + "79, a", reset).bursts())
                .extracting(Burst::pending)
                .containsExactly(true);
        assertThat(parse(XID + "79, a", "[ 0.000000] Linux version 6.1").bursts())
                .extracting(Burst::pending)
                .containsExactly(false);
    }

    @Test
    void aLossCountsOnceWithOrWithoutItsXid() {
        assertThat(parse(
                                "NVRM: GPU at PCI:0000:3b:00: GPU-b6c3b2be-0000-0000-0000-d464e4c7e08b",
                                "NVRM: GPU Board Serial Number: 17",
                                XID + "79, gone",
                                "NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.")
                        .events())
                .singleElement()
                .extracting(KernelEvent::serial)
                .isEqualTo("17");
        assertThat(parse(
                                "[ 8.3] NVRM: The NVIDIA GPU 0000:B3:00.0",
                                "   NVRM: (PCI ID: 10de:26b5) installed in this system has",
                                "   NVRM: fallen off the bus and is not responding to commands.")
                        .events())
                .singleElement()
                .extracting(KernelEvent::kind, KernelEvent::pci)
                .containsExactly(KernelEvent.Kind.LOSS, "0000:b3:00");
    }
}
