package gresdeck.app.ui.map;

import static java.util.Objects.requireNonNull;

import java.nio.IntBuffer;
import java.util.Arrays;
import javafx.geometry.Rectangle2D;
import javafx.scene.image.ImageView;
import javafx.scene.image.PixelBuffer;
import javafx.scene.image.PixelFormat;
import javafx.scene.image.WritableImage;
import javafx.scene.paint.Color;
import org.jspecify.annotations.Nullable;

/** Writes rectangles directly into a pixel buffer. A zoomed-out map has too many to draw one by one on a canvas. */
final class Raster {
    private int[] pixels = new int[0];
    private Box view = new Box(0, 0, 0, 0);
    private @Nullable PixelBuffer<IntBuffer> buffer;
    private final ImageView image = new ImageView();

    ImageView view() {
        return image;
    }

    static int rgb(Color color) {
        return 0xff000000
                | (int) Math.round(color.getRed() * 255) << 16
                | (int) Math.round(color.getGreen() * 255) << 8
                | (int) Math.round(color.getBlue() * 255);
    }

    /** Clears the buffer. {@link #fill} then takes boxes in the map's coordinates. */
    void begin(Box newView, Color page) {
        if (buffer == null || newView.width() != view.width() || newView.height() > buffer.getHeight()) {
            pixels = new int[Math.max(1, newView.width()) * Math.max(1, newView.height())];
            buffer = new PixelBuffer<>(
                    Math.max(1, newView.width()),
                    Math.max(1, newView.height()),
                    IntBuffer.wrap(pixels),
                    PixelFormat.getIntArgbPreInstance());
            image.setImage(new WritableImage(buffer));
            image.setSmooth(false);
        }
        view = newView;
        int width = Math.max(1, view.width());
        Arrays.fill(pixels, 0, width, rgb(page));
        for (int row = width; row < width * view.height(); row += width) {
            System.arraycopy(pixels, 0, pixels, row, width);
        }
    }

    void fill(Box box, int rgb) {
        fill(box, 0, 0, rgb);
    }

    /** Fills the box as if it were moved. */
    void fill(Box box, int across, int down, int rgb) {
        int[] target = pixels;
        int stride = view.width();
        int top = box.y() + down - view.y();
        int left = Math.max(0, box.x() + across);
        int width = Math.min(stride, box.right() + across) - left;
        int end = Math.min(view.height(), top + box.height()) * stride;
        for (int row = Math.max(0, top) * stride + left; row < end; row += stride) {
            for (int at = row; at < row + width; at++) {
                target[at] = rgb;
            }
        }
    }

    void end() {
        requireNonNull(buffer)
                .updateBuffer(all -> new Rectangle2D(0, 0, Math.max(1, view.width()), Math.max(1, view.height())));
    }
}
