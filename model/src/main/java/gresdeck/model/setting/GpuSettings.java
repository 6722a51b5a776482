package gresdeck.model.setting;

import java.util.List;

/** Every GPU setting. A new one is added here. */
public final class GpuSettings {
    public static final List<GpuSetting> ALL = List.of(new ComputeModeSetting());

    private GpuSettings() {}

    public static GpuSetting withId(String id) {
        return ALL.stream()
                .filter(setting -> setting.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a GPU setting is unknown"));
    }
}
