package gresdeck.model.plan;

/** What a read-back found. */
public record Verdict(Status status, String problem) {
    public enum Status {
        DONE,
        /** Ask again. When the time is up, it counts as UNCHANGED. */
        NOT_YET,
        /** The plan stops here without failing, and can be finished later. */
        PAUSE,
        /** Failed, and everything is as it was before the step. */
        UNCHANGED,
        FAILED
    }

    /** No problem means that it is done. */
    public static Verdict of(String problem, Status otherwise) {
        return new Verdict(problem.isEmpty() ? Status.DONE : otherwise, problem);
    }

    public static Verdict of(String problem, boolean unchanged) {
        return of(problem, unchanged ? Status.UNCHANGED : Status.FAILED);
    }
}
