package gresdeck.app.ui.common;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Background work of which only the last started counts. An earlier answer that arrives late is dropped. */
public final class Latest {
    private final Background background;
    private int edition;

    public Latest(Background background) {
        this.background = background;
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        int mine = ++edition;
        background.run(work, ifStill(mine, done), ifStill(mine, failed));
    }

    /** Drops the answer that is under way. */
    public void forget() {
        edition++;
    }

    private <T> Consumer<T> ifStill(int mine, Consumer<T> action) {
        return value -> {
            if (mine == edition) {
                action.accept(value);
            }
        };
    }
}
