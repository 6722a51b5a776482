package gresdeck.connectors.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.model.health.Verification;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DcgmReportTest {
    private static String reportWith(String status) {
        return """
            {"DCGM Diagnostic": {"test_categories": [{"tests": [{"name": "memory", "results": [{"status": "STATUS"}]}]}]}}
            """.replace("STATUS", status);
    }

    @ParameterizedTest
    @CsvSource({"PASS,PASSED", "Warn,PASSED", "' Fail ',FAILED", "Skip,SKIPPED", "Not Run,SKIPPED"})
    void readsEachStatus(String status, Verification.Result result) {
        assertThat(DcgmReport.parse(reportWith(status)))
                .extracting(Verification.Check::result)
                .containsExactly(result);
    }

    @Test
    void doesNotTakeAnUnknownStatusForASkippedTest() {
        assertThatThrownBy(() -> DcgmReport.parse(reportWith("Aborted"))).hasMessageContainingAll("memory", "aborted");
    }

    @Test
    void anErrorOfNoSingleGpuOrTheExitStatusFailsTheRun() {
        String summarised = reportWith("Warn")
                .replace(
                        "\"results\"",
                        "\"test_summary\": {\"status\": \"Fail\", \"errors\": [{\"warning\": \"too few devices\"}]}, \"results\"");
        assertThat(DcgmReport.parse(summarised))
                .anyMatch(check -> check.result() == Verification.Result.FAILED
                        && check.detail().contains("too few devices"));
        assertThat(DcgmReport.ofRun(226, reportWith("Pass")))
                .anyMatch(check -> check.result() == Verification.Result.FAILED);
    }
}
