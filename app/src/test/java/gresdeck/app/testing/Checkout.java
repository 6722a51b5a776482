package gresdeck.app.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Paths in and beside the checkout. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("gresdeck.checkout", ".."))
            .toAbsolutePath()
            .normalize();

    private Checkout() {}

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
