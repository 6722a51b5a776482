package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.connectors.store.NoticeStore;
import gresdeck.model.notice.Notice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoticeSenderTest {
    private final List<String> messages = new ArrayList<>();

    @TempDir
    Path folder;

    private NoticeSender sender() {
        return new NoticeSender(new NoticeChannel("test", messages::add), () -> new NoticeStore(folder));
    }

    private static List<Notice> downNodes(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Notice(
                        "down n" + i, Notice.Kind.NODE_DOWN, "n" + i + " is down.", "", List.of(), List.of()))
                .toList();
    }

    @Test
    void manyNoticesGoInSeveralMessagesAndNoneIsRepeatedAfterARestart() {
        sender().send("", downNodes(31), notice -> Optional.empty());
        sender().send("", downNodes(31), notice -> Optional.empty());
        assertThat(messages).hasSize(2);
        assertThat(messages.stream().flatMap(String::lines))
                .containsExactlyElementsOf(
                        downNodes(31).stream().map(Notice::text).toList());
    }

    @Test
    void withADamagedFileEachNoticeStillGoesOutOnce() throws IOException {
        Path file = Files.writeString(folder.resolve("notices.json"), "{\"format\":1,\"se");
        NoticeSender sender = sender();
        IntStream.range(0, 3).forEach(reading -> sender.send("", downNodes(1), notice -> Optional.empty()));
        assertThat(messages).containsExactly("n0 is down.");
        assertThat(sender.problems())
                .singleElement()
                .asString()
                .contains("notices.json")
                .doesNotContain("did not reach");
        assertThat(file).hasContent("{\"format\":1,\"se");
    }
}
