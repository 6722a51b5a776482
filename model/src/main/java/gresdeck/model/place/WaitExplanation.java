package gresdeck.model.place;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.text.Words;
import java.util.Optional;

/**
 * Why a job in the queue waits.
 *
 * @param forecast empty where something other than resources holds it
 */
public record WaitExplanation(String headline, String request, Optional<Forecast> forecast) {
    public static WaitExplanation of(Pool pool, Job job) {
        if (!job.isPending()) {
            return new WaitExplanation(
                    "Job " + job.label() + " is not waiting: it is " + Words.lower(Words.printable(job.state())) + ".",
                    "",
                    Optional.empty());
        }
        Request request = JobRequest.of(job);
        String slurmsReason = "Slurm says that " + WaitReasons.explain(job.reason())
                + (job.reason().startsWith("Dependency") && job.request().containsKey("Dependency")
                        ? " It depends on " + Words.printable(job.request().get("Dependency")) + "."
                        : "");
        if (!isAboutResources(job)) {
            return new WaitExplanation(
                    slurmsReason + " That is not a matter of free resources, so nothing is predicted.",
                    request.toString(),
                    Optional.empty());
        }
        Forecast forecast = Forecast.of(pool, request);
        Placement placement = forecast.placement();
        Optional<Job> blocked = placement.starts() ? blockedComponent(pool, job) : Optional.empty();
        if (blocked.isPresent()) {
            WaitExplanation other = of(pool, blocked.get());
            return new WaitExplanation(
                    "All parts of a heterogeneous job start together, and "
                            + blocked.get().label() + " cannot. " + other.headline(),
                    other.request(),
                    other.forecast());
        }
        String prediction = placement.starts()
                ? "There is room for it on " + placement.where()
                        + ", so priority or a limit decides, and that is not predicted."
                : placement.outcome() == Placement.Outcome.REFUSED
                        ? "It cannot start as the cluster is. " + placement.reason()
                        : forecast.headline(pool.cluster.readAt());
        return new WaitExplanation(prediction + " " + slurmsReason, request.toString(), Optional.of(forecast));
    }

    private static Optional<Job> blockedComponent(Pool pool, Job job) {
        String labelPrefix = job.label().substring(0, job.label().indexOf('+') + 1);
        return labelPrefix.isEmpty()
                ? Optional.empty()
                : pool.cluster.jobs().stream()
                        .filter(part -> part.isPending()
                                && part.label().startsWith(labelPrefix)
                                && !Allocator.place(pool, JobRequest.of(part)).starts())
                        .findFirst();
    }

    public static boolean isAboutResources(Job job) {
        return job.reason()
                .matches(
                        "|Resources|Priority|ReqNodeNotAvail.*|Nodes_required.*|Nodes required.*|Partition.*|BadConstraints|NodeDown|Reservation");
    }
}
