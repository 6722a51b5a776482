package gresdeck.app.ui.map;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Grouping;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Computes the position of every card and cell. It stores only the sections, so its size does not depend on the node count. */
final class MapLayout {
    static final int MARGIN = 16;
    static final int HEADER = 32;
    private static final int SECTION_GAP = 6;

    record Section(Grouping.Group group, int top, int bottom, boolean collapsed) {}

    /** A node's place in one section. The same node may have a card in several. */
    record Card(int section, int position, Node node, Box box) {}

    final Zoom zoom;
    final int width;
    final List<Section> sections = new ArrayList<>();
    private final int columns;
    private final int cardWidth;

    MapLayout(List<Grouping.Group> groups, Set<String> collapsed, Zoom zoom, int width) {
        this.zoom = zoom;
        this.width = width;
        int room = Math.max(zoom.minWidth, width - 2 * MARGIN) + zoom.gap;
        columns = room / (zoom.minWidth + zoom.gap);
        cardWidth = zoom.hasName() ? room / columns - zoom.gap : zoom.minWidth;
        int top = 0;
        for (Grouping.Group group : groups) {
            boolean closed = collapsed.contains(group.name());
            int rows = closed ? 0 : (group.nodes().size() + columns - 1) / columns;
            int bottom = top + HEADER + rows * (zoom.height + zoom.gap) + (closed ? 0 : SECTION_GAP);
            sections.add(new Section(group, top, bottom, closed));
            top = bottom;
        }
    }

    int height() {
        return sections.isEmpty() ? 0 : sections.get(sections.size() - 1).bottom();
    }

    Card card(int section, int position) {
        Section in = sections.get(section);
        Box box = new Box(
                MARGIN + position % columns * (cardWidth + zoom.gap),
                in.top() + HEADER + position / columns * (zoom.height + zoom.gap),
                cardWidth,
                zoom.height);
        return new Card(section, position, in.group().nodes().get(position), box);
    }

    List<Card> cardsIn(Box area) {
        List<Card> cards = new ArrayList<>();
        int pitch = zoom.height + zoom.gap;
        for (int i = 0; i < sections.size(); i++) {
            Section section = sections.get(i);
            if (section.bottom() < area.y() || section.top() > area.bottom()) {
                continue;
            }
            int first = Math.max(0, (area.y() - section.top() - HEADER) / pitch) * columns;
            int end = Math.min(size(i), ((area.bottom() - section.top() - HEADER) / pitch + 1) * columns);
            for (int position = first; position < end; position++) {
                Card card = card(i, position);
                if (card.box().touches(area)) {
                    cards.add(card);
                }
            }
        }
        return cards;
    }

    Optional<Card> cardAt(double x, double y) {
        return cardsIn(Box.between(x, y, x, y)).stream().findFirst();
    }

    Optional<Section> headerAt(double y) {
        return sections.stream()
                .filter(section -> y >= section.top() && y < section.top() + HEADER)
                .findFirst();
    }

    /** The node's card, in the preferred section if it has one there. */
    Optional<Card> find(String name, int preferredSection) {
        return IntStream.concat(IntStream.of(preferredSection), IntStream.range(0, sections.size()))
                .filter(section -> section < sections.size())
                .boxed()
                .flatMap(section -> IntStream.range(0, size(section))
                        .filter(position -> sections.get(section)
                                .group()
                                .nodes()
                                .get(position)
                                .name()
                                .equals(name))
                        .mapToObj(position -> card(section, position)))
                .findFirst();
    }

    /** The card that an arrow key leads to. */
    Card neighbour(Card from, int across, int down) {
        int target = from.position() + across + down * columns;
        int size = size(from.section());
        if (target >= 0 && (target < size || (down > 0 && from.position() / columns < (size - 1) / columns))) {
            return card(from.section(), Math.min(target, size - 1));
        }
        int step = target < 0 ? -1 : 1;
        for (int section = from.section() + step; section >= 0 && section < sections.size(); section += step) {
            int last = size(section) - 1;
            if (last >= 0) {
                int column = down == 0 ? (step < 0 ? columns - 1 : 0) : from.position() % columns;
                return card(section, Math.min(last, (step < 0 ? last / columns * columns : 0) + column));
            }
        }
        return from;
    }

    /** The nodes from one card to another, in reading order. */
    List<String> range(Card one, Card other) {
        boolean inOrder =
                one.section() != other.section() ? one.section() < other.section() : one.position() <= other.position();
        Card from = inOrder ? one : other;
        Card to = inOrder ? other : one;
        List<String> names = new ArrayList<>();
        for (int section = from.section(); section <= to.section(); section++) {
            names.addAll(sections.get(section)
                    .group()
                    .names()
                    .subList(
                            section == from.section() ? from.position() : 0,
                            section == to.section() ? to.position() + 1 : size(section)));
        }
        return names;
    }

    private int size(int section) {
        return sections.get(section).collapsed()
                ? 0
                : sections.get(section).group().nodes().size();
    }

    /** Where a card's GPU is drawn. Many GPUs wrap into several rows. */
    Box cell(Card card, int index) {
        Box box = card.box();
        Box area = zoom.hasDetails()
                ? new Box(box.x() + 10, box.y() + 27, box.width() - 20, box.height() - 49)
                : zoom.hasName() ? new Box(box.x() + 6, box.y() + 20, box.width() - 12, 14) : box;
        int count = card.node().gpus().size();
        int perRow = zoom.hasName() ? Math.max(8, area.width() / 13) : 4;
        int rows = (count + perRow - 1) / perRow;
        int across = (count + rows - 1) / rows;
        int gap = zoom == Zoom.OVERVIEW ? 0 : zoom.hasDetails() && rows == 1 ? 3 : 1;
        if (rows == 1 && zoom.hasName() && hasMig(card.node())) {
            return weightedCell(card.node(), index, area, gap);
        }
        int left = index % across * (area.width() + gap) / across;
        int right = (index % across + 1) * (area.width() + gap) / across - gap;
        int top = index / across * (area.height() + gap) / rows;
        int bottom = (index / across + 1) * (area.height() + gap) / rows - gap;
        return new Box(area.x() + left, area.y() + top, Math.max(1, right - left), Math.max(1, bottom - top));
    }

    /** It is asked for every cell, so it makes no stream. */
    static boolean hasMig(Node node) {
        for (Gpu gpu : node.gpus()) {
            if (gpu.migProfile().isPresent()) {
                return true;
            }
        }
        return false;
    }

    /** A MIG instance is as wide as its share of a card's seven slices, but never too narrow to click. */
    private static Box weightedCell(Node node, int index, Box area, int gap) {
        int[] weights = node.gpus().stream()
                .mapToInt(gpu -> 2
                        + gpu.migProfile()
                                .map(profile -> profile.replaceFirst("^(?:.*\\D)?(\\d)g\\..*", "$1"))
                                .filter(Words::isDigits)
                                .map(Integer::parseInt)
                                .orElse(7))
                .toArray();
        int all = IntStream.of(weights).sum();
        int before = IntStream.of(weights).limit(index).sum();
        int left = before * (area.width() + gap) / all;
        return new Box(
                area.x() + left,
                area.y(),
                Math.max(1, (before + weights[index]) * (area.width() + gap) / all - gap - left),
                area.height());
    }

    Optional<Gpu> gpuAt(Card card, double x, double y) {
        return card.node().gpus().stream()
                .filter(gpu -> cell(card, gpu.index()).contains(x, y))
                .findFirst();
    }
}
