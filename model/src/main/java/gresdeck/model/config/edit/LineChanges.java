package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Collects the lines to replace in one host's files, and those to add. Every other byte stays. */
final class LineChanges {
    private final ConfigSet files;
    private final Map<Place, List<String>> replaced = new HashMap<>();
    private final Map<String, List<String>> appended = new HashMap<>();

    /** A file beside slurm.conf is parsed anew at each look, so a line is known by its place. */
    private record Place(String file, int start, int end) {
        static Place of(ConfigLine line) {
            return new Place(line.file().name(), line.start(), line.end());
        }
    }

    LineChanges(ConfigSet files) {
        this.files = files;
    }

    void replace(ConfigLine line, List<String> texts) {
        replaced.put(Place.of(line), texts);
    }

    /** An empty value removes its setting. */
    void change(ConfigLine line, Map<String, String> values) {
        replace(line, List.of(line.rewritten(values, true)));
    }

    /** Its comment stays, since that may be about more than the line. */
    void remove(ConfigLine line) {
        String comment = line.rewritten(Map.of(), true)
                .substring(line.rewritten(Map.of(), false).length());
        replace(line, comment.contains("#") ? List.of(comment.strip()) : List.of());
    }

    /** After the line, or else at the end of the file that plays this part. */
    void add(Optional<ConfigLine> after, String part, String text) {
        if (after.isEmpty()) {
            appended.computeIfAbsent(files.part(part).map(ConfigFile::name).orElse(part), name -> new ArrayList<>())
                    .add(text);
        } else {
            List<String> before = replaced.getOrDefault(
                    Place.of(after.get()), List.of(after.get().rewritten(Map.of(), true)));
            replace(after.get(), Stream.concat(before.stream(), Stream.of(text)).toList());
        }
    }

    /** Sets a cluster-wide key of slurm.conf. */
    void set(String key, String value) {
        if (files.linesSetting(key).stream().noneMatch(line -> line.get(key).equals(value))) {
            files.lineSetting(key)
                    .ifPresentOrElse(
                            line -> change(line, Map.of(key, value)),
                            () -> add(Optional.empty(), ConfigSet.SLURM, key + "=" + value));
        }
    }

    void setOnPartition(String name, Map<String, String> values) {
        Map<String, String> changes = new LinkedHashMap<>(values);
        // A setting takes the place of its other spelling, and of the defaults that exclude it.
        for (List<String> exclusiveKeys : List.of(
                List.of("OverSubscribe", "Shared"),
                List.of("DefMemPerCPU", "DefMemPerGPU", "DefMemPerNode"),
                List.of("MaxMemPerCPU", "MaxMemPerNode"))) {
            if (exclusiveKeys.stream()
                    .anyMatch(key -> !values.getOrDefault(key, "").isEmpty())) {
                exclusiveKeys.forEach(key -> changes.putIfAbsent(key, ""));
            }
        }
        change(Partitions.requireLine(files, name), changes);
    }

    ConfigSet applied() {
        return files.with(Stream.concat(replaced.keySet().stream().map(Place::file), appended.keySet().stream())
                .distinct()
                .map(this::render)
                .toList());
    }

    private ConfigFile render(String name) {
        ConfigFile file = files.file(name).orElse(ConfigFile.of(name, ""));
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Place line : replaced.keySet().stream()
                .filter(place -> place.file().equals(name))
                .sorted(Comparator.comparingInt(Place::start))
                .toList()) {
            String old = file.text().substring(line.start(), line.end());
            String end = old.endsWith("\r\n") ? "\r\n" : old.endsWith("\n") ? "\n" : "";
            List<String> texts = requireNonNull(replaced.get(line));
            text.append(file.text(), copied, line.start())
                    .append(texts.isEmpty() ? "" : String.join(end.isEmpty() ? file.lineEnd() : end, texts) + end);
            copied = line.end();
        }
        text.append(file.text(), copied, file.text().length());
        for (String line : appended.getOrDefault(name, List.of())) {
            text.append(text.isEmpty() || text.charAt(text.length() - 1) == '\n' ? "" : file.lineEnd())
                    .append(line)
                    .append(file.lineEnd());
        }
        return file.with(text.toString());
    }
}
