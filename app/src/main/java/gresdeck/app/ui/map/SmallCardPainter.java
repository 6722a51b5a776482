package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Colors;
import gresdeck.app.ui.common.Shade;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.query.Filter;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import javafx.scene.paint.Color;
import org.jspecify.annotations.Nullable;

/** Paints nodes at the zoom levels that have no room for text. */
final class SmallCardPainter {
    private final Raster raster;
    private final Workspace workspace;
    private final Colors colors;
    private final Coloring coloring;
    private final Filter filter;
    private final Set<Long> litJobs;
    private final Color page;
    private final IdentityHashMap<Color, Integer> bright = new IdentityHashMap<>();
    private final IdentityHashMap<Color, Integer> dim = new IdentityHashMap<>();
    private final Color free;
    private final Color unavailable;
    private final Color unknown;
    /** Cards are all one size here, so their cells lie alike wherever they have as many GPUs. */
    private final Map<Integer, List<Box>> cellsByCount = new HashMap<>();

    private @Nullable Job lastJob;
    private int lastRgb;

    SmallCardPainter(Raster raster, Workspace workspace, Set<Long> litJobs) {
        this.raster = raster;
        this.workspace = workspace;
        this.litJobs = litJobs;
        colors = workspace.colors;
        coloring = workspace.coloring.get();
        filter = workspace.filter.get();
        page = colors.of(Colors.Role.PAGE);
        free = page.interpolate(colors.of(Colors.Role.MUTED), 0.25);
        unavailable = page.interpolate(colors.of(Colors.Role.WARNING), 0.45);
        unknown = page.interpolate(colors.of(Colors.Role.MUTED), 0.6);
    }

    private int rgb(Color color, boolean lit) {
        return lit
                ? bright.computeIfAbsent(color, Raster::rgb)
                : dim.computeIfAbsent(color, key -> Raster.rgb(page.interpolate(key, CellPainter.DIMMED)));
    }

    void paint(MapLayout layout, MapLayout.Card card, Optional<Colors.Role> edge, Optional<NodeScan> scan) {
        Node node = card.node();
        Box box = card.box();
        if (edge.isPresent()) {
            raster.fill(box.grown(layout.zoom.gap / 2), rgb(colors.of(edge.get()), true));
        }
        if (edge.isPresent() || node.gpus().isEmpty()) {
            raster.fill(box, rgb(node.gpus().isEmpty() ? colors.of(Colors.Role.BORDER) : page, true));
        }
        List<Box> cells = cellsByCount.computeIfAbsent(
                node.gpus().size(),
                count -> IntStream.range(0, count)
                        .mapToObj(index -> layout.cell(card, index).moved(-box.x(), -box.y()))
                        .toList());
        boolean reading = coloring.isReading();
        for (Gpu gpu : node.gpus()) {
            Box cell = cells.get(gpu.index()).moved(box.x(), box.y());
            boolean lit = filter.highlights(gpu);
            if (reading) {
                raster.fill(
                        cell,
                        rgb(
                                scan.flatMap(found -> Shade.of(coloring, found, gpu.index()))
                                        .map(Shade::color)
                                        .orElse(free),
                                lit));
            } else {
                paint(gpu, cell, lit);
            }
        }
        if (!workspace.examiner.about(node.name()).isEmpty()) {
            int size = box.height() / 3 + 1;
            raster.fill(
                    new Box(box.right() - size + 1, box.y() - 1, size, size), rgb(colors.of(Colors.Role.TEXT), true));
        }
    }

    private void paint(Gpu gpu, Box cell, boolean lit) {
        if (gpu.cardObstacle().isPresent()) {
            raster.fill(cell, rgb(colors.of(Colors.Role.DANGER), lit));
            return;
        }
        if (gpu.use() == Gpu.Use.WHOLE) {
            hold(gpu, gpu.holders().isEmpty() ? null : gpu.holders().get(0).job(), cell, lit);
            return;
        }
        boolean hollow = cell.width() >= 6 && cell.height() >= 6 && gpu.use() == Gpu.Use.FREE;
        Color color = gpu.use() == Gpu.Use.UNAVAILABLE
                ? unavailable
                : gpu.use() == Gpu.Use.UNKNOWN
                        ? unknown
                        : coloring == Coloring.TYPE ? colors.of(coloring, gpu, null) : hollow ? unknown : free;
        raster.fill(cell, rgb(color, lit && (hollow || coloring != Coloring.TYPE)));
        if (hollow) {
            raster.fill(cell.grown(-1), rgb(page, true));
        }
        if (gpu.use() == Gpu.Use.SHARED) {
            if (gpu.hasHiddenHolder()) {
                hold(gpu, null, new Box(cell.x(), cell.y(), (cell.width() + 1) / 2, cell.height()), lit);
            }
            List<Box> slices = CellPainter.slices(gpu, cell);
            IntStream.range(0, slices.size())
                    .forEach(i -> hold(gpu, gpu.holders().get(i).job(), slices.get(i), lit));
        }
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two jobs field by field would cost more than it saves.
    private void hold(Gpu gpu, @Nullable Job job, Box box, boolean lit) {
        // A job's GPUs mostly lie side by side, and looking its colour up is the dearest part.
        boolean byJob = lit && job != null && coloring != Coloring.TYPE && coloring != Coloring.STATE;
        if (!byJob || job != lastJob) {
            lastRgb = rgb(
                    colors.of(coloring, gpu, job),
                    lit && (litJobs.isEmpty() || (job != null && litJobs.contains(job.id()))));
            lastJob = byJob ? job : null;
        }
        raster.fill(box, lastRgb);
    }
}
