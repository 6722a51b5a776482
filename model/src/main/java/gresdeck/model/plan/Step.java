package gresdeck.model.plan;

import gresdeck.model.text.Hostlist;
import java.util.List;

/** One typed action. A step that alters something carries the value found before it, from which its inverse is made. */
public sealed interface Step {
    String summary();

    /** False for a step that only looks. */
    default boolean alters() {
        return true;
    }

    record SetStanding(List<String> nodes, Standing before, Standing after) implements Step {
        @Override
        public String summary() {
            return Hostlist.fold(nodes) + ": " + before.describe() + " → " + after.describe();
        }
    }

    /** Fails if a job has slipped onto the nodes since the plan was made. */
    record RequireEmpty(List<String> nodes) implements Step {
        @Override
        public String summary() {
            return "Make sure that no job is on " + Hostlist.fold(nodes);
        }

        @Override
        public boolean alters() {
            return false;
        }
    }
}
