package gresdeck.connectors.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.model.text.Period;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What slurmdbd has said of periods that are over, so that it is asked for each only once. A file that cannot be read is asked for again. */
public final class AccountingCache {
    /** The output of sacct and of {@code sacctmgr show event}. */
    public record Texts(String jobs, String events) {}

    private static final Logger LOG = LoggerFactory.getLogger(AccountingCache.class);
    private static final Pattern NAME = Pattern.compile("(\\d{1,11})-(\\d{1,11})\\.gz");

    /** Neither output can hold it. */
    private static final String SEPARATOR = "\0";

    private final Path folder;

    public AccountingCache(Path clusterFolder) {
        folder = clusterFolder.resolve("accounting-1");
    }

    /** The earliest first. */
    public List<Period> periods() {
        return Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]))
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new Period(
                        Instant.ofEpochSecond(Long.parseLong(name.group(1))),
                        Instant.ofEpochSecond(Long.parseLong(name.group(2)))))
                .sorted(Comparator.comparing(Period::from))
                .toList();
    }

    private Path file(Period period) {
        return folder.resolve(
                period.from().getEpochSecond() + "-" + period.until().getEpochSecond() + ".gz");
    }

    public Optional<Texts> read(Period period) {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file(period)), 1 << 16)) {
            String[] parts = new String(in.readAllBytes(), UTF_8).split(SEPARATOR, 2);
            return parts.length == 2 ? Optional.of(new Texts(parts[0], parts[1])) : Optional.empty();
        } catch (IOException e) {
            LOG.warn("{} is not used: {}", file(period), e.getMessage());
            return Optional.empty();
        }
    }

    public void write(Period period, Texts texts) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (OutputStream out = new GZIPOutputStream(bytes, 1 << 16) {
                {
                    def.setLevel(Deflater.BEST_SPEED);
                }
            }) {
                out.write((texts.jobs() + SEPARATOR + texts.events()).getBytes(UTF_8));
            }
            SafeFiles.replace(file(period), bytes.toByteArray());
        } catch (IOException e) {
            LOG.warn("{} is not kept: {}", file(period), e.getMessage());
        }
    }

    public void forget(Predicate<Period> which) {
        periods().stream().filter(which).forEach(period -> file(period).toFile().delete());
    }
}
