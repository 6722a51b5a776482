package gresdeck.model.plan;

import java.util.Set;

/** A warning or a blocker. The message is only shown; logic uses the kind and the remedies. */
public record Concern(ConcernKind kind, String message, Set<Remedy> remedies) {}
