package gresdeck.model.plan;

import java.util.List;

/** Steps that may run side by side. A stage starts only when the one before has succeeded. */
public record Stage(String name, List<Step> steps) {}
