package gresdeck.model.config;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.GresText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Set;

/** A line of gres.conf, by meaning. Values that cannot be read come back empty; the check reports them. */
public record GresLine(ConfigLine source) {
    public static final List<String> GPU_FLAGS = List.of(
            "nvidia_gpu_env", "amd_gpu_env", "intel_gpu_env", "opencl_env", "no_gpu_env", "env_uuid", "explicit");

    public String name() {
        return source.get("Name");
    }

    public String type() {
        return source.get("Type");
    }

    public String cores() {
        return source.get("Cores", "CPUs");
    }

    public String links() {
        return source.get("Links", "Link");
    }

    public List<String> flags() {
        return Words.items(Words.lower(source.get("Flags")));
    }

    /** The flags that decide which vendors' variables a job gets. */
    public Set<String> envFlags() {
        return flags().stream()
                .filter(flag -> flag.matches("(no|nvidia|amd|intel)_gpu_env|opencl_env"))
                .collect(toSet());
    }

    public boolean isShared() {
        return name().equals("mps") || name().equals("shard");
    }

    public boolean isMultiple() {
        return source.find("MultipleFiles").isPresent();
    }

    public String fileText() {
        return source.get("File", "Files", "MultipleFiles");
    }

    public List<String> files() {
        return Hostlist.expandOrEmpty(fileText());
    }

    /** One entry for each device. */
    public List<String> devices() {
        return isMultiple() ? List.of(fileText()) : files();
    }

    public long count() {
        return GresText.count(source.get("Count")).orElse(Math.max(1, devices().size()));
    }

    public CoreList coreList() {
        return CoreList.parse(cores());
    }

    public List<Integer> coreNumbers() {
        return coreList().cores();
    }

    /** The same for one line with a range as for a line a device. */
    List<String> meaning() {
        String shared = String.join("|", name(), type(), cores(), links(), flags().toString());
        List<String> devices = devices();
        long count = count();
        return devices.isEmpty()
                ? List.of(shared + "|" + count)
                : devices.stream()
                        .map(file -> shared + "|" + file + "|" + count / devices.size())
                        .toList();
    }
}
