package gresdeck.connectors.gpu;

import gresdeck.connectors.config.SlurmdListing;
import java.util.List;
import java.util.Map;

/** Lets the fuzzers at the readers of this package. */
public final class VendorSamples {
    private VendorSamples() {}

    public static void readAsEveryVendor(String text) {
        NvidiaSmi.read(text, text);
        NvidiaSmi.affinity(text);
        AmdSmi.fromAmdSmi(List.of(text), Map.of());
        AmdSmi.fromRocmSmi(text, Map.of());
        SlurmdListing.parse(text);
    }
}
