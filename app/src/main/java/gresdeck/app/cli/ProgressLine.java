package gresdeck.app.cli;

import gresdeck.model.text.Words;

/** One line on standard error that is written over, and removed at the end. It shows only at a terminal. */
record ProgressLine(Terminal terminal) implements AutoCloseable {
    void show(String text) {
        if (terminal.isInteractive()) {
            terminal.err.print("\r\u001b[K" + Words.shortened(Words.printable(text), 78));
            terminal.err.flush();
        }
    }

    @Override
    public void close() {
        show("");
    }
}
