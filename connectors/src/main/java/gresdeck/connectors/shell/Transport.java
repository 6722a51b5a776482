package gresdeck.connectors.shell;

import java.time.Duration;

/** A way to start {@code sh} on one host. */
interface Transport extends AutoCloseable {
    String host();

    /** Feeds the script to a new {@code sh} on its standard input, where no process list shows it. */
    Output run(byte[] script, Duration timeout);

    @Override
    void close();
}
