package gresdeck.model.gpu;

import gresdeck.model.text.Words;

/**
 * A process on a card.
 *
 * @param instance the MIG GPU instance that it is in, or -1
 * @param user empty if not known
 * @param job the Slurm job that it belongs to, or 0
 */
public record GpuProcess(
        long pid, String name, long memoryMiB, boolean graphicsOnly, int instance, String user, long job) {
    public GpuProcess ownedBy(String newUser, long newJob) {
        return new GpuProcess(pid, name, memoryMiB, graphicsOnly, instance, newUser, newJob);
    }

    /** Display servers and MPS servers sit on a card without being anyone's work. */
    public boolean isWork() {
        return !graphicsOnly && !(name.endsWith("nvidia-cuda-mps-server") && job == 0);
    }

    public String describe() {
        return Words.printable(Words.shortened(name.replaceAll(".*/", ""), 40) + " (pid " + pid
                + (user.isEmpty() ? "" : ", " + user) + (job == 0 ? "" : ", job " + job) + ")");
    }
}
