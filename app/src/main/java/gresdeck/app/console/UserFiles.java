package gresdeck.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.Threads;
import gresdeck.connectors.demo.DemoCluster;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.SshAliases;
import gresdeck.connectors.slurm.LiveCluster;
import gresdeck.connectors.snapshot.SavedCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.Memory;
import gresdeck.connectors.store.ProfileStore;
import gresdeck.connectors.store.SafeFiles;
import gresdeck.connectors.store.StoreException;
import gresdeck.model.access.Profile;
import gresdeck.model.access.Prompter;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.gpu.JobScripts;
import gresdeck.model.plan.History;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** The files that the admin names: exports to write, and scripts to read. Calls block. */
public final class UserFiles {
private UserFiles() {}

    public static void export(Path file, byte[] content) {
        try {
            SafeFiles.replace(file, content);
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }

    /** Writes texts by their paths below a folder. Scripts become executable. */
    public static void export(Path folder, Map<String, String> texts) {
        texts.forEach((name, text) -> {
            export(folder.resolve(name), text.getBytes(UTF_8));
            if (text.startsWith("#!")) {
                folder.resolve(name).toFile().setExecutable(true, false);
            }
        });
    }

    /** Returns the lines for slurm.conf, which are saved too. With a session, the scripts also run that site's own. */
    public static String exportScripts(
            Path folder, JobScripts scripts, Optional<Session> session, Optional<String> installFolder) {
        ConfigSet site = session.map(open -> open.config(open.read(), false, Optional.empty())
                        .files()
                        .main())
                .orElse(ConfigSet.of(""));
        String lines = JobScripts.settings(installFolder.orElse(site.folder().isEmpty() ? "/etc/slurm" : site.folder()))
                .entrySet()
                .stream()
                .map(line -> line.getKey() + "=" + line.getValue() + "\n")
                .collect(joining());
        Map<String, String> texts = new TreeMap<>(Map.of(
                "slurm.conf.snippet",
                "# Add " + String.join(",", scripts.features()) + " to the Features of the GPU nodes.\n" + lines));
        scripts.files(site).forEach(file -> texts.put(file.name(), file.text()));
        export(folder, texts);
        return lines;
    }

    public static String readText(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return PastedText.decode(in.readNBytes(1 << 22));
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + file + ": " + SafeFiles.cause(e) + ".", e);
        }
    }
}
