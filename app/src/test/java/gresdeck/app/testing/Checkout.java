package gresdeck.app.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Paths in and beside the checkout. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("gresdeck.checkout", ".."))
            .toAbsolutePath()
            .normalize();

    private Checkout() {}

    /** Unpacks an archive of the test data into a new folder there. */
    public static Path unpacked(String archive, Path scratch) throws IOException {
        Path folder = Files.createTempDirectory(scratch, "unpacked");
        if (new ProcessBuilder("tar", "xf", testdata(archive).toString(), "-C", folder.toString())
                        .start()
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException("tar could not unpack " + archive);
        }
        return folder;
    }

    public static Path testdata(String path) {
        return ROOT.resolve("testdata").resolve(path);
    }

    /** Other people's files, which may not be committed. Tests that need them are skipped without them. */
    public static Path publicFiles(String path) {
        Path folder = ROOT.resolveSibling("shared/public");
        assumeTrue(Files.isDirectory(folder), "the collection of other sites' files is not beside the checkout");
        return folder.resolve(path);
    }
}
