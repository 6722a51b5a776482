package gresdeck.model.gpu;

import gresdeck.model.text.Words;

/** A number that a card reports. */
public enum Metric {
    LOAD("Load", "%"),
    MEMORY_USED("Memory", "MiB"),
    MEMORY_TOTAL("Memory size", "MiB"),
    TEMPERATURE("Temperature", "°C"),
    POWER("Power", "W"),
    POWER_LIMIT("Power limit", "W"),
    ECC_ERRORS("Uncorrected ECC errors", "");

    private final String label;
    private final String unit;

    Metric(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    public String label() {
        return label;
    }

    public String format(double value) {
        return unit.equals("MiB") ? Words.memory(Math.round(value)) : (Math.round(value) + " " + unit).strip();
    }
}
