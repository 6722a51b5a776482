package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.DoctorViewModel;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Colors.Role;
import gresdeck.app.ui.theme.MetricColor;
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
    private final DoctorViewModel doctor;
    private final Colors colors;

    private final Coloring coloring;
    private final Filter filter;
    private final Set<Long> highlightedJobs;
    private final Color page;
    private final IdentityHashMap<Color, Integer> bright = new IdentityHashMap<>();
    private final IdentityHashMap<Color, Integer> dim = new IdentityHashMap<>();
    private final Color free;
    private final Color unavailable;
    private final Color unknown;
    /** All cards have the same size here, so cards with the same number of GPUs share their cell positions. */
    private final Map<Integer, List<Box>> cellsByCount = new HashMap<>();

    private @Nullable Job lastJob;
    private boolean lastLit;
    private String lastType = "";
    private int lastRgb;

    SmallCardPainter(Raster raster, ViewState state, DoctorViewModel doctor, Colors colors, Set<Long> highlightedJobs) {
        this.raster = raster;
        this.doctor = doctor;
        this.colors = colors;
        this.highlightedJobs = highlightedJobs;

        coloring = state.coloring.get();
        filter = state.filter.get();
        page = colors.of(Role.PAGE);
        free = page.interpolate(colors.of(Role.MUTED), 0.25);
        unavailable = page.interpolate(colors.of(Role.MUTED), 0.7);
        unknown = page.interpolate(colors.of(Role.MUTED), 0.6);
    }

    private int rgb(Color color, boolean lit) {
        IdentityHashMap<Color, Integer> known = lit ? bright : dim;
        Integer rgb = known.get(color);
        if (rgb == null) {
            rgb = Raster.rgb(lit ? color : page.interpolate(color, CellPainter.DIMMED));
            known.put(color, rgb);
        }
        return rgb;
    }

    void paint(MapLayout layout, MapLayout.Card card, Optional<Role> edge, Optional<NodeScan> scan) {
        Node node = card.node();
        Box box = card.box();
        if (edge.isPresent()) {
            raster.fill(box.grown(layout.zoom.gap / 2), rgb(colors.of(edge.get()), true));
        }
        if (edge.isPresent() || node.gpus().isEmpty()) {
            raster.fill(box, rgb(node.gpus().isEmpty() ? colors.of(Role.BORDER) : page, true));
        }
        List<Box> cells = cellsByCount.computeIfAbsent(
                node.gpus().size(),
                count -> IntStream.range(0, count)
                        .mapToObj(index -> layout.cell(card, index).moved(-box.x(), -box.y()))
                        .toList());
        boolean reading = coloring.isReading();
        List<Gpu> gpus = node.gpus();
        for (int index = 0; index < gpus.size(); index++) {
            Gpu gpu = gpus.get(index);
            boolean lit = filter == Filter.NONE || filter.highlights(gpu);
            if (!reading && gpu.use() == Gpu.Use.WHOLE && gpu.cardObstacle().isEmpty()) {
                raster.fill(cells.get(index), box.x(), box.y(), heldRgb(gpu, Coloring.firstJob(gpu), lit));
                continue;
            }
            Box cell = cells.get(index).moved(box.x(), box.y());
            if (reading) {
                Optional<MetricColor> metric = MetricColor.of(coloring, node, scan, gpu.index());
                raster.fill(cell, rgb(metric.map(MetricColor::color).orElse(free), lit));
            } else {
                paint(gpu, cell, lit);
            }
        }
        if (!doctor.about(node.name()).isEmpty()) {
            int size = box.height() / 3 + 1;
            raster.fill(new Box(box.right() - size + 1, box.y() - 1, size, size), rgb(colors.of(Role.TEXT), true));
        }
    }

    private void paint(Gpu gpu, Box cell, boolean lit) {
        if (gpu.cardObstacle().isPresent()) {
            raster.fill(cell, rgb(colors.of(Role.DANGER), lit));
            return;
        }

        boolean hollow = cell.width() >= 6 && cell.height() >= 6 && gpu.use() == Gpu.Use.FREE;
        Color color = switch (gpu.use()) {
            case UNAVAILABLE -> unavailable;
            case UNKNOWN -> unknown;
            default -> coloring == Coloring.TYPE ? colors.of(coloring, gpu, null) : hollow ? unknown : free;
        };
        raster.fill(cell, rgb(color, lit && (hollow || coloring != Coloring.TYPE)));
        if (hollow) {
            raster.fill(cell.grown(-1), rgb(page, true));
        }
        if (gpu.use() == Gpu.Use.SHARED) {
            if (gpu.hasHiddenHolder()) {
                raster.fill(
                        new Box(cell.x(), cell.y(), (cell.width() + 1) / 2, cell.height()), heldRgb(gpu, null, lit));
            }
            List<Box> slices = CellPainter.slices(gpu, cell);
            IntStream.range(0, slices.size())
                    .forEach(i -> raster.fill(
                            slices.get(i), heldRgb(gpu, gpu.holders().get(i).job(), lit)));
        }
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two jobs field by field would cost more than it saves.
    private int heldRgb(Gpu gpu, @Nullable Job job, boolean lit) {
        // A job's GPUs are usually adjacent, and looking up its colour is the slowest part.
        boolean byJob = job != null && (coloring != Coloring.STATE || gpu.use() == Gpu.Use.WHOLE);
        if (!byJob
                || job != lastJob
                || lit != lastLit
                || (coloring == Coloring.TYPE && !gpu.typeLabel().equals(lastType))) {
            lastLit = lit;
            lastType = coloring == Coloring.TYPE ? gpu.typeLabel() : "";
            lastRgb = rgb(
                    colors.of(coloring, gpu, job),
                    lit && (highlightedJobs.isEmpty() || (job != null && highlightedJobs.contains(job.id()))));
            lastJob = byJob ? job : null;
        }
        return lastRgb;
    }
}
