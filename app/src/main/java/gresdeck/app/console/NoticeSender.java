package gresdeck.app.console;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.store.NoticeStore;
import gresdeck.model.notice.Notice;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives one channel each notice once when it begins, and once when it clears. */
final class NoticeSender {
    private static final int LINES_PER_MESSAGE = 25;

    /** One line of a message, and what it changes in the list of open notices once it has arrived. */
    private record Line(String text, Notice notice, boolean opens) {}

    private final NoticeChannel channel;
    private final Supplier<NoticeStore> store;

    /** The open notices, as of the last sending. */
    private List<Notice> open = List.of();

    /** While notices.json cannot be used, this sender's own list is the newer one. */
    private String storeProblem = "";

    private String channelProblem = "";

    NoticeSender(NoticeChannel channel, Supplier<NoticeStore> store) {
        this.channel = channel;
        this.store = store;
    }

    /**
     * What does not arrive is sent again at the next call.
     *
     * @param ending for a notice that is no longer current, what to say of its end. Empty while its end has not been seen
     */
    void send(String prefix, List<Notice> current, Function<Notice, Optional<String>> ending) {
        AtomicBoolean hasSent = new AtomicBoolean();
        try {
            store.get().change(channel.name(), stored -> {
                open = storeProblem.isEmpty() ? stored : open;
                hasSent.set(true);
                deliver(prefix, current, ending);
                return open;
            });
            storeProblem = "";
        } catch (ExplainedException e) {
            storeProblem = "Notices go out, but may be repeated after a restart. " + e.getMessage();
            if (!hasSent.get()) {
                deliver(prefix, current, ending);
            }
        }
    }

    private void deliver(String prefix, List<Notice> current, Function<Notice, Optional<String>> ending) {
        Map<String, Notice> byKey = new LinkedHashMap<>();
        open.forEach(notice -> byKey.put(notice.key(), notice));
        Set<String> lasting = current.stream().map(Notice::key).collect(toSet());
        List<Line> lines = Stream.concat(
                        current.stream()
                                .filter(notice -> !byKey.containsKey(notice.key()))
                                .map(notice -> new Line(notice.text(), notice, true)),
                        open.stream()
                                .filter(notice -> !lasting.contains(notice.key()))
                                .flatMap(
                                        notice -> ending
                                                .apply(notice)
                                                .map(text -> new Line("Cleared: " + text, notice, false))
                                                .stream()))
                .toList();
        try {
            for (int from = 0; from < lines.size(); from += LINES_PER_MESSAGE) {
                List<Line> message = lines.subList(from, Math.min(lines.size(), from + LINES_PER_MESSAGE));
                channel.send()
                        .accept(message.stream()
                                .map(line -> Words.printable(prefix + line.text()))
                                .collect(joining("\n")));
                message.forEach(
                        line -> byKey.compute(line.notice().key(), (key, old) -> line.opens() ? line.notice() : null));
            }
            channelProblem = "";
        } catch (ExplainedException e) {
            channelProblem = "Notices did not reach the " + channel.name() + ". " + e.getMessage();
        }
        open = List.copyOf(byKey.values());
    }

    /** Empty if the last sending had none. */
    List<String> problems() {
        return Words.nonEmpty(channelProblem, storeProblem);
    }
}
