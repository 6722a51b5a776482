package gresdeck.model.gpu;

import java.util.List;
import java.util.function.BinaryOperator;

/** NVIDIA's programs as a node has them. Where there is no systemd, {@code systemdRun} is empty. */
public record GpuTools(String nvidiaSmi, String mpsControl, String systemdRun) {
    public static final GpuTools BY_NAME = new GpuTools("nvidia-smi", "nvidia-cuda-mps-control", "");

    public static GpuTools among(List<String> paths) {
        BinaryOperator<String> find = (name, fallback) -> paths.stream()
                .filter(path -> path.endsWith("/" + name) && path.matches("[\\w/.+-]+"))
                .findFirst()
                .orElse(fallback);
        return new GpuTools(
                find.apply(BY_NAME.nvidiaSmi, BY_NAME.nvidiaSmi),
                find.apply(BY_NAME.mpsControl, BY_NAME.mpsControl),
                find.apply("systemd-run", ""));
    }
}
