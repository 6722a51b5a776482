package gresdeck.app.console;

import java.util.List;

/** Identifies a cluster regardless of the profile's name, user or options. */
public record ClusterId(String address, List<String> paths) {
    /** May block. Snapshots share one address, so their paths distinguish them. */
    public static ClusterId of(Session session) {
        return new ClusterId(session.source().address(), session.profile().paths());
    }
}
