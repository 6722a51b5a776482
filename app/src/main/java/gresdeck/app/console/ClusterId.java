package gresdeck.app.console;

import java.util.List;

/** Names a cluster, whatever the name, user or options of the profile that reaches it. */
public record ClusterId(String address, List<String> paths) {
    /** It may block. All snapshots have one address, so their paths tell them apart. */
    public static ClusterId of(Session session) {
        return new ClusterId(session.source().address(), session.profile().paths());
    }
}
