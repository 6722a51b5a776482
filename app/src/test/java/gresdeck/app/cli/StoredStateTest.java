package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.testing.Programs;
import gresdeck.app.testing.Released;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredStateTest extends WithGresdeck {
    /** Saves profiles as fast as it can: HOME PREFIX. */
    static final class OtherCopy {
        private OtherCopy() {}

        public static void main(String[] arguments) {
            AppServices services = new AppServices(Map.of("HOME", arguments[0]), null);
            IntStream.range(0, 40).forEach(i -> services.saveProfile(Profile.DEMO.named(arguments[1] + i), null));
        }
    }

    @Test
    void twoCopiesThatShareAFolderLoseNoProfile() {
        Stream.of("a", "b")
                .map(prefix -> CompletableFuture.supplyAsync(
                        () -> Programs.java(OtherCopy.class, List.of(), home, prefix),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(copy -> copy.join().succeeded());
        assertThat(new AppServices(gresdeck.environment, null).profiles()).hasSize(80);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"{\"format\":1,\"profi | is damaged", "{\"format\":99} | newer Gresdeck", "'' | is damaged"})
    void aDamagedOrNewerFileIsReportedAndKept(String content, String verdict) throws IOException {
        Path profiles = Files.writeString(
                Files.createDirectories(home.resolve(".config/gresdeck")).resolve("profiles.json"), content);
        Path entry = Files.writeString(
                Files.createDirectories(home.resolve(".local/state/gresdeck/journal"))
                        .resolve("old.jsonl"),
                content);
        Path muted = Files.writeString(
                Files.createDirectories(home.resolve(".local/state/gresdeck/clusters/demo"))
                        .resolve("muted.json"),
                content);

        assertThat(gresdeck.run("profile", "save", "mine", "--demo").failedWith(1))
                .contains("profiles.json", verdict);
        gresdeck.run("drain", "h01", "--reason", "x", "--yes", "--demo").succeeded();
        assertThat(gresdeck.run("journal").failedWith(1)).contains("old.jsonl", verdict, "Drain h01");
        assertThat(gresdeck.run("doctor", "--demo", "--mute", "salloc-unconfined")
                        .failedWith(1))
                .contains("muted.json", verdict);
        assertThat(List.of(profiles, entry, muted))
                .allSatisfy(file -> assertThat(file).hasContent(content));
    }

    @Test
    void theFoldersOfAnEarlierReleaseBecomePrivate() throws IOException {
        Released.SECOND.copyInto(home, Released.PORT);
        gresdeck.run("journal").succeeded();
        for (String folder : List.of(".local/state/gresdeck", ".config/gresdeck")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve(folder))))
                    .isEqualTo("rwx------");
        }
    }
}
