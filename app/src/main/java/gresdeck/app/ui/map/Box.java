package gresdeck.app.ui.map;

/** A rectangle on whole pixels, which the software renderer fills several times faster than any other. */
record Box(int x, int y, int width, int height) {
    static Box between(double x1, double y1, double x2, double y2) {
        return new Box(
                (int) Math.min(x1, x2), (int) Math.min(y1, y2), (int) Math.abs(x1 - x2), (int) Math.abs(y1 - y2));
    }

    Box grown(int margin) {
        return new Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin);
    }

    Box moved(int across, int down) {
        return new Box(x + across, y + down, width, height);
    }

    int right() {
        return x + width;
    }

    int bottom() {
        return y + height;
    }

    boolean contains(double px, double py) {
        return px >= x && px < right() && py >= y && py < bottom();
    }

    boolean touches(Box other) {
        return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
    }
}
