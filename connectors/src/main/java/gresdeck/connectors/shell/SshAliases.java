package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gresdeck.model.text.NaturalOrder;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.LoggerFactory;

/** Lists the hosts that an SSH config file names, to offer them in a picker. */
public final class SshAliases {
    private SshAliases() {}

    public static List<String> inUsersConfig() {
        Path folder = Path.of(System.getProperty("user.home"), ".ssh");
        Set<String> aliases = new TreeSet<>(NaturalOrder.NAMES);
        collect(folder.resolve("config"), folder, aliases, 0);
        return List.copyOf(aliases);
    }

    private static void collect(Path file, Path folder, Set<String> aliases, int depth) {
        try {
            for (String line :
                    depth < 8 && Files.isRegularFile(file) ? Files.readAllLines(file, ISO_8859_1) : List.<String>of()) {
                List<String> words =
                        List.of(line.replaceAll("#.*|\"", "").strip().split("[\\s=]+"));
                for (String word : words.stream().skip(1).toList()) {
                    if (words.get(0).equalsIgnoreCase("Host") && !word.matches(".*[*?!].*")) {
                        aliases.add(word);
                    } else if (words.get(0).equalsIgnoreCase("Include")) {
                        included(folder, word).forEach(other -> collect(other, folder, aliases, depth + 1));
                    }
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            LoggerFactory.getLogger(SshAliases.class).info("No hosts are offered from {}: {}", file, e.toString());
        }
    }

    private static List<Path> included(Path folder, String pattern) throws IOException {
        Path path = folder.resolve(pattern.startsWith("~/") ? "../" + pattern.substring(2) : pattern)
                .normalize();
        List<Path> files = new ArrayList<>();
        if (path.getParent() != null && Files.isDirectory(path.getParent())) {
            try (DirectoryStream<Path> matches = Files.newDirectoryStream(
                    path.getParent(), path.getFileName().toString())) {
                matches.forEach(files::add);
            }
        }
        return files;
    }
}
