package gresdeck.connectors.history;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.text.Period;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccountingCacheTest {
    @Test
    void aDamagedFileCountsAsNotRead(@TempDir Path folder) throws IOException {
        AccountingCache cache = new AccountingCache(folder);
        Period day = new Period(Instant.ofEpochSecond(1000), Instant.ofEpochSecond(87_400));
        AccountingCache.Texts texts = new AccountingCache.Texts("jobs\n", "events\n");
        cache.write(day, texts);
        assertThat(cache.periods()).containsExactly(day);
        assertThat(cache.read(day)).contains(texts);

        Path file = folder.resolve("accounting-1/1000-87400.gz");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 20));

        assertThat(cache.read(day)).isEmpty();
    }
}
