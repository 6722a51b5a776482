package gresdeck.model.fact;

import java.util.List;

/** A verdict. It is clear only if its {@link Coverage} is fresh and has no gap, and nothing wrong was found. */
public final class Assessment {
    private final boolean foundProblem;
    private final List<String> unchecked;

    Assessment(boolean foundProblem, List<String> unchecked) {
        this.foundProblem = foundProblem;
        this.unchecked = unchecked;
    }

    public boolean isClear() {
        return !foundProblem && unchecked.isEmpty();
    }

    public boolean foundProblem() {
        return foundProblem;
    }

    /** A sentence for each part that the verdict does not cover. */
    public List<String> unchecked() {
        return unchecked;
    }

    /** Whoever words or colours a verdict must give all three forms. */
    public <T> T choose(T clear, T notChecked, T problem) {
        return foundProblem ? problem : unchecked.isEmpty() ? clear : notChecked;
    }
}
