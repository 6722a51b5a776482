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
public record Waiting(String headline, String request, Optional<Forecast> forecast) {
    public static Waiting of(Pool pool, Job job) {
        if (!job.isPending()) {
            return new Waiting(
                    "Job " + job.label() + " is not waiting: it is " + Words.lower(Words.printable(job.state())) + ".",
                    "",
                    Optional.empty());
        }
        Request request = new Request(SubmitOptions.of(job));
        String said = "Slurm says that " + WaitReasons.explain(job.reason())
                + (job.reason().startsWith("Dependency") && job.request().containsKey("Dependency")
                        ? " It depends on " + Words.printable(job.request().get("Dependency")) + "."
                        : "");
        if (!isAboutResources(job)) {
            return new Waiting(
                    said + " That is not a matter of free resources, so nothing is predicted.",
                    request.toString(),
                    Optional.empty());
        }
        Forecast forecast = Forecast.of(pool, request);
        Placement placement = forecast.placement();
        Optional<Job> stuck = placement.starts() ? partWithoutRoom(pool, job) : Optional.empty();
        if (stuck.isPresent()) {
            Waiting other = of(pool, stuck.get());
            return new Waiting(
                    "All parts of a heterogeneous job start together, and "
                            + stuck.get().label() + " cannot. " + other.headline(),
                    other.request(),
                    other.forecast());
        }
        String found = placement.starts()
                ? "There is room for it on " + placement.where()
                        + ", so priority or a limit decides, and that is not predicted."
                : placement.outcome() == Placement.Outcome.REFUSED
                        ? "It cannot start as the cluster is. " + placement.reason()
                        : forecast.headline(pool.cluster.readAt());
        return new Waiting(found + " " + said, request.toString(), Optional.of(forecast));
    }

    private static Optional<Job> partWithoutRoom(Pool pool, Job job) {
        String whole = job.label().substring(0, job.label().indexOf('+') + 1);
        return whole.isEmpty()
                ? Optional.empty()
                : pool.cluster.jobs().stream()
                        .filter(part -> part.isPending()
                                && part.label().startsWith(whole)
                                && !Allocator.place(pool, new Request(SubmitOptions.of(part)))
                                        .starts())
                        .findFirst();
    }

    public static boolean isAboutResources(Job job) {
        return job.reason()
                .matches(
                        "|Resources|Priority|ReqNodeNotAvail.*|Nodes_required.*|Nodes required.*|Partition.*|BadConstraints|NodeDown|Reservation");
    }
}
