package gresdeck.model.gpu;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A health counter or flag of a card. A flag is 0 or 1. One that the card does not report is missing, and is not 0. The names are stored. */
public enum Vital {
    ECC_UNCORRECTED(
            "Uncorrected ECC errors since the driver loaded",
            "ecc_errors/volatile/(\\w*uncorrectable\\w*|double_bit/total)|ecc/errors/uncorrected/volatile/total"),
    ECC_UNCORRECTED_LIFETIME(
            "Uncorrected ECC errors, lifetime",
            "ecc_errors/aggregate/(\\w*uncorrectable\\w*|double_bit/total)|ecc/errors/uncorrected/aggregate/total"),
    ECC_CORRECTED_LIFETIME(
            "Corrected ECC errors, lifetime",
            "ecc_errors/aggregate/(\\w+_correctable|single_bit/total)|ecc/errors/corrected/aggregate/total"),
    SRAM_THRESHOLD_EXCEEDED("SRAM error threshold exceeded", "ecc.*/aggregate/sram.threshold_?exceeded"),
    ROWS_REMAPPED("Rows remapped for uncorrected errors", "remapped_rows/(remapped_row_unc|uncorrectable(_error)?)"),
    REMAP_PENDING("Row remapping pending", "remapped_rows/(remapped_row_)?pending"),
    REMAP_FAILED("Row remapping failed", "remapped_rows/((remapped_row_)?failure|remapping_failure_occurred)"),
    PAGES_RETIRED("Pages retired", "retired_pages/(\\w+/(retired_)?count|(single|double)_bit_ecc|sbe|dbe)"),
    RETIREMENT_PENDING("Page retirement pending", "retired_pages/pending\\w*"),
    REPAIR_PENDING("Channel or TPC repair pending", "ecc_errors/(channel|tpc)_repair_pending"),
    UNREPAIRABLE_MEMORY("Unrepairable memory", "ecc_errors/unrepairable_memory"),
    RESET_REQUIRED("Reset required", "(gpu_)?reset_status/(reset_required|drain_and_reset_recommended)"),
    POWER_BRAKE("Power brake active", "clocks_(event|throttle)_reasons/.*hw_power_brake_slowdown"),
    HARDWARE_SLOWDOWN("Hardware slowdown active", "clocks_(event|throttle)_reasons/.*hw_slowdown"),
    HARDWARE_THERMAL_SLOWDOWN(
            "Hardware thermal slowdown active", "clocks_(event|throttle)_reasons/.*hw_thermal_slowdown"),
    THERMAL_SLOWDOWN("Software thermal slowdown active", "clocks_(event|throttle)_reasons/.*sw_thermal_slowdown"),
    PCIE_WIDTH("PCIe lanes", "pci/.*/link_widths?/current(_link_width)?|pcie/link/width/current"),
    NVLINKS_UP("NVLinks up", "nvlink/up"),
    NVLINKS_DOWN("NVLinks down", "nvlink/down"),
    NVLINK_ERRORS("NVLink errors since the driver loaded", "nvlink/errors"),
    NVLINK_RECOVERIES("NVLink recoveries", "nvlink/recoveries"),
    NVLINK_FAILURES("Failed NVLink recoveries", "nvlink/failures");

    public final String label;

    /** Its paths in the XML, the text and the CSV of nvidia-smi, old and new. Values under several paths add up. */
    private final Pattern paths;

    Vital(String label, String paths) {
        this.label = label;
        this.paths = Pattern.compile(paths);
    }

    static Optional<Vital> at(String path) {
        return Stream.of(values())
                .filter(vital -> vital.paths.matcher(path).matches())
                .findFirst();
    }

    public boolean isFlag() {
        return name().matches(".*(EXCEEDED|PENDING|FAILED|MEMORY|REQUIRED|BRAKE|SLOWDOWN)");
    }
}
