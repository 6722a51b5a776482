package gresdeck.connectors.store;

import gresdeck.connectors.config.RemoteFiles;
import gresdeck.model.access.ClusterException;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.PastedText;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One cluster's wanted GPU settings and its readings.json. */
public final class GpuStore {
    private static final int FORMAT = 1;

    private static final int WANTED_FORMAT = 2;

    private static final int TRIES = 3;

    private record Wanted(int format, List<GpuOrder> orders) {
        Wanted {
            orders.forEach(order -> {
                if (!order.node().matches("\\w[\\w.-]*")
                        || order.uuids().isEmpty()
                        || order.gpus().size() != order.uuids().size()
                        || !order.uuids().stream().allMatch(uuid -> uuid.matches("[\\w/-]+"))
                        || order.goal() == null) {
                    throw new IllegalArgumentException("an entry lacks its node, GPUs or goal");
                }
            });
        }

        static Wanted of(WantedSettings settings) {
            return new Wanted(WANTED_FORMAT, settings.orders());
        }
    }

    private record Readings(int format, Map<String, List<ReadingHistory.Sample>> series) {}

    private final Path folder;
    private final Optional<RemoteFiles> head;
    private final String sharedPath;

    /** If {@code sharedPath} is set, wanted settings are stored there on the head node. */
    public GpuStore(Path folder, Optional<RemoteFiles> head, String sharedPath) {
        this.folder = folder;
        this.head = head.filter(files -> !sharedPath.isEmpty());
        this.sharedPath = sharedPath;
    }

    public WantedSettings wanted() {
        return head.isPresent()
                ? parse(head.get().read(List.of(sharedPath)).get(sharedPath))
                : StoredJson.load(folder.resolve("wanted.json"), WANTED_FORMAT, Wanted.class)
                        .map(stored -> new WantedSettings(stored.orders()))
                        .orElse(WantedSettings.NONE);
    }

    private WantedSettings parse(byte @Nullable [] bytes) {
        return bytes == null || bytes.length == 0
                ? WantedSettings.NONE
                : new WantedSettings(
                        StoredJson.read(Path.of(sharedPath), PastedText.decode(bytes), WANTED_FORMAT, Wanted.class)
                                .orders());
    }

    /** Rereads the file first, to keep other admins' changes. */
    public void changeWanted(UnaryOperator<WantedSettings> change) {
        if (head.isEmpty()) {
            Path file = folder.resolve("wanted.json");
            StoredJson.locked(file, () -> StoredJson.save(file, Wanted.of(change.apply(wanted()))));
            return;
        }
        for (int attempt = 1; ; attempt++) {
            byte[] old = head.get().read(List.of(sharedPath)).get(sharedPath);
            byte[] fresh = StoredJson.MAPPER
                    .writerWithDefaultPrettyPrinter()
                    .writeValueAsBytes(Wanted.of(change.apply(parse(old))));
            try {
                head.get().replace(sharedPath, old, fresh, "", true);
                return;
            } catch (ClusterException e) {
                if (attempt == TRIES) {
                    throw e;
                }
            }
        }
    }

    /** By "NODE/IDX". The file is only read, to be imported. */
    public Map<String, List<ReadingHistory.Sample>> readings() {
        return StoredJson.load(folder.resolve("readings.json"), FORMAT, Readings.class)
                .map(stored -> stored.series())
                .orElse(Map.of());
    }
}
