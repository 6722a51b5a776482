package gresdeck.app.testing;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty home and a command line that lives in it. */
public abstract class WithGresdeck {
    @TempDir
    protected Path home;

    protected Gresdeck gresdeck;

    @BeforeEach
    final void makeCommandLine() {
        gresdeck = new Gresdeck(home);
    }
}
