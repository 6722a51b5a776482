package gresdeck.connectors.store;

import gresdeck.model.notice.Notice;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** notices.json: for each channel, the notices that it has been given and that have not cleared. */
public final class NoticeStore {
    private static final int FORMAT = 1;

    private record Stored(int format, Map<String, List<Notice>> sent) {
        Stored {
            sent = Map.copyOf(sent);
        }
    }

    private final Path file;

    public NoticeStore(Path folder) {
        file = folder.resolve("notices.json");
    }

    /** The change runs under a lock, so that two watchers do not send the same notice. */
    public void change(String channel, UnaryOperator<List<Notice>> change) {
        StoredJson.locked(file, () -> {
            Map<String, List<Notice>> sent = new TreeMap<>(StoredJson.load(file, FORMAT, Stored.class)
                    .map(Stored::sent)
                    .orElse(Map.of()));
            List<Notice> before = sent.getOrDefault(channel, List.of());
            List<Notice> after = change.apply(before);
            if (!after.equals(before)) {
                sent.put(channel, after);
                StoredJson.save(file, new Stored(FORMAT, sent));
            }
        });
    }
}
