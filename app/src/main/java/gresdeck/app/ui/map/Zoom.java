package gresdeck.app.ui.map;

import java.util.List;

/** How much of a node is drawn, from a roomy card down to bare cells. */
enum Zoom {
    LARGE(270, 96, 10),
    CARDS(190, 76, 9),
    COMPACT(104, 40, 6),
    DENSE(34, 18, 4),
    OVERVIEW(13, 7, 2);

    /** Cards stretch from this width to fill their row. */
    final int minWidth;

    final int height;
    final int gap;

    Zoom(int minWidth, int height, int gap) {
        this.minWidth = minWidth;
        this.height = height;
        this.gap = gap;
    }

    boolean hasDetails() {
        return this == LARGE || this == CARDS;
    }

    boolean hasName() {
        return hasDetails() || this == COMPACT;
    }

    Zoom stepped(int steps) {
        List<Zoom> all = List.of(values());
        return all.get(Math.max(0, Math.min(all.size() - 1, all.indexOf(this) + steps)));
    }
}
