package gresdeck.app.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty home and a command line that lives in it. */
public abstract class WithGresdeck {
    protected Path home;
    protected Gresdeck gresdeck;

    @BeforeEach
    final void makeHome() throws IOException {
        home = Files.createTempDirectory("junit-");
        gresdeck = new Gresdeck(home);
    }

    /** Not a TempDir, which fails the test if a closed window's last reading is still being written. */
    @AfterEach
    final void removeHome() throws IOException {
        new ProcessBuilder("rm", "-rf", "--", home.toString()).start().onExit().join();
    }
}
