package gresdeck.model.setting;

import java.util.List;

/** Every GPU setting. A new one is added here. */
public final class GpuSettings {
    public static final List<GpuSetting> ALL =
            List.of(new ComputeModeSetting(), new PowerLimitSetting(), new PersistenceSetting());

    public static final String POWER_LIMIT = "power-limit";
    public static final String PERSISTENCE = "persistence";

    private GpuSettings() {}

    public static GpuSetting withId(String id) {
        return ALL.stream()
                .filter(setting -> setting.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a GPU setting is unknown"));
    }
}
