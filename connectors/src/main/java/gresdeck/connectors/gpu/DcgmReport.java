package gresdeck.connectors.gpu;

import gresdeck.model.health.Verification;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads the JSON of {@code dcgmi diag}, versions 2 to 4. */
public final class DcgmReport {
    private DcgmReport() {}

    /** A run that exits with an error has failed, whatever its report says. */
    public static List<Verification.Check> ofRun(int status, String output) {
        List<Verification.Check> checks = new ArrayList<>(
                status != 0 && AmdSmi.json(output).findValue("test_categories") == null ? List.of() : parse(output));
        if (status != 0 && checks.stream().noneMatch(check -> check.result() == Verification.Result.FAILED)) {
            checks.add(new Verification.Check(
                    "dcgmi",
                    Verification.Result.FAILED,
                    ("It exited with " + status + ". " + (checks.isEmpty() ? Words.quoted(output.strip()) : ""))
                            .strip()));
        }
        return checks;
    }

    /** One check for each test and result. A warning passes, with its text. */
    public static List<Verification.Check> parse(String text) {
        JsonNode root = AmdSmi.json(text);
        JsonNode report = root.has("DCGM Diagnostic") ? root.get("DCGM Diagnostic") : root.path("DCGM GPU Diagnostic");
        List<Verification.Check> checks = new ArrayList<>();
        for (JsonNode test : report.path("test_categories")
                .valueStream()
                .flatMap(category -> category.path("tests").valueStream())
                .toList()) {
            test.path("results")
                    .valueStream()
                    .collect(Collectors.groupingBy(
                            result -> Words.lower(
                                    result.path("status").asString("").strip()),
                            LinkedHashMap::new,
                            Collectors.toList()))
                    .forEach((status, results) ->
                            checks.add(check(test.path("name").asString(""), status, results)));
            // Version 4 lists an error that concerns no single GPU only here, and gives the cards a mere Warn.
            JsonNode summary = test.path("test_summary");
            String verdict = Words.lower(summary.path("status").asString("").strip());
            if (!verdict.matches("|pass")
                    && test.path("results")
                            .valueStream()
                            .noneMatch(result -> Words.lower(
                                            result.path("status").asString("").strip())
                                    .equals(verdict))) {
                checks.add(check(test.path("name").asString(""), verdict, List.of(summary)));
            }
        }
        Optional.ofNullable(report.findValue("runtime_error"))
                .ifPresent(error -> checks.add(new Verification.Check(
                        "dcgmi", Verification.Result.FAILED, Words.printable(error.asString("")))));
        if (checks.isEmpty()) {
            throw new BadInputException("It holds no results of dcgmi diag, or is cut off.");
        }
        return checks;
    }

    private static Verification.Check check(String test, String status, List<JsonNode> results) {
        Verification.Result result = switch (status) {
            case "pass", "warn" -> Verification.Result.PASSED;
            case "fail" -> Verification.Result.FAILED;
            case "skip", "not run", "not_run" -> Verification.Result.SKIPPED;
            default ->
                throw new BadInputException(
                        "dcgmi's test " + Words.quoted(test) + " has the unknown status " + Words.quoted(status) + ".");
        };
        String cards = results.stream()
                .flatMap(one -> Stream.of("gpu_ids", "gpu_id", "entity_id")
                        .map(key -> one.path(key).asString("")))
                .filter(id -> !id.isEmpty())
                .collect(Collectors.joining(","));
        String warnings = results.stream()
                .flatMap(one -> Stream.concat(
                        one.path("warnings").valueStream(), one.path("errors").valueStream()))
                .map(warning -> warning.path("warning").asString(""))
                .collect(Collectors.joining("; "));
        return new Verification.Check(
                "dcgmi " + Words.printable(test),
                result,
                status.equals("pass")
                        ? ""
                        : Words.printable(String.join(
                                " ",
                                Words.nonEmpty(
                                        status.equals("warn") ? "Warning." : "",
                                        cards.isEmpty() ? "" : "DCGM's GPU " + cards + ".",
                                        warnings))));
    }
}
