package gresdeck.app;

import gresdeck.app.cli.Cli;
import gresdeck.app.cli.Terminal;
import gresdeck.app.console.LogFile;
import gresdeck.app.ui.Desktop;
import java.io.FileDescriptor;
import java.io.FileOutputStream;

/** Does not extend Application, which lets JavaFX run from the class path and the command line run without a display. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        LogFile.start(System.getenv());
        Terminal terminal = new Terminal(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                System.getenv());
        System.exit(Cli.run(terminal, profile -> Desktop.open(System.getenv(), profile), arguments));
    }
}
