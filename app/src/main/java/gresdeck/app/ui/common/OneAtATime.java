package gresdeck.app.ui.common;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Background work that may be asked for faster than it can be done. All that is asked meanwhile makes one further run. */
public final class OneAtATime {
    private final Background background;
    private final Runnable askAgain;
    private boolean working;
    private boolean asked;

    public OneAtATime(Background background, Runnable askAgain) {
        this.background = background;
        this.askAgain = askAgain;
    }

    /** True while a run is under way. The question is then asked again when that ends. */
    public boolean postpones() {
        asked = working;
        return working;
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        working = true;
        background.run(work, thenNext(done), thenNext(failed));
    }

    private <T> Consumer<T> thenNext(Consumer<T> action) {
        return value -> {
            try {
                action.accept(value);
            } finally {
                working = false;
            }
            if (asked) {
                askAgain.run();
            }
        };
    }
}
