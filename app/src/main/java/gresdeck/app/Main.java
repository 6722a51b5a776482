package gresdeck.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.app.cli.Cli;
import gresdeck.app.cli.Terminal;
import gresdeck.app.console.LogFile;
import gresdeck.app.ui.Desktop;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;

/** Does not extend Application, which lets JavaFX run from the class path and the command line run without a display. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        PrintWriter out =
                new PrintWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), true);
        PrintWriter err =
                new PrintWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.err), UTF_8), true);
        LogFile.start(System.getenv());
        Terminal terminal = new Terminal(System.in, out, err, System.getenv());
        System.exit(Cli.run(terminal, profile -> Desktop.open(System.getenv(), profile), arguments));
    }
}
