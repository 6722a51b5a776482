package gresdeck.model.queue;

import gresdeck.model.fact.Query;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;

/** The Unix groups of a user on the head node, which a partition's AllowGroups is tested against. */
public final class UserGroups {
    private UserGroups() {}

    public static Query<List<String>> of(String user) {
        boolean isName = user.matches("\\w[\\w.@-]{0,63}");
        return new Query<>(
                "groups-" + (isName ? user : "") + ".txt",
                config -> Query.commandIf(isName, "That is no user name.", "id", "-Gn", user),
                List.of(),
                text -> Words.items(text.strip().replace(' ', ',')),
                Duration.ofMinutes(2));
    }
}
