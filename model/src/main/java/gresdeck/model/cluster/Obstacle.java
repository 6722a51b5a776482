package gresdeck.model.cluster;

import gresdeck.model.text.Words;

/**
 * What keeps jobs from using a GPU, though its node's state does not show it.
 *
 * @param detail a sentence with the evidence
 */
public record Obstacle(Kind kind, String detail) {
    public enum Kind {
        LOST("lost"),
        DRIVER_FAULT("driver fault"),
        /** It answers, but needs a reset, a reboot or service. */
        FAULTY("faulty"),
        NO_FABRIC("no fabric"),
        /** Jobs on one node may run, but those on several fail or crawl. */
        PORT_FAULT("port fault"),
        PROHIBITED("prohibited"),
        NO_PARTITION("no partition up"),
        /** Slurm 22.05 can keep a GPU in GresUsed after its job has gone. */
        NO_JOB("used by no job");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }

        /** The name in JSON output. */
        public String id() {
            return Words.lower(name()).replace('_', '-');
        }

        /** Whether the cause is in the node's hardware. Slurm does not see such causes, and still gives the GPU to jobs. */
        public boolean isOnCard() {
            return this != NO_PARTITION && this != NO_JOB;
        }
    }

    public boolean needsRepairOfCard() {
        return kind == Kind.LOST || kind == Kind.DRIVER_FAULT || kind == Kind.FAULTY;
    }
}
