package gresdeck.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.past.Period;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that a real Prometheus does not give on demand, from a server on loopback. */
class HttpTest {
    private final List<String> received = new CopyOnWriteArrayList<>();
    private HttpServer server;

    private String serve(int status, String body) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            received.add(exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.getResponseHeaders().add("Location", "/login");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    200 | ''                                                | an empty reply
    302 | <html>Log in</html>                               | not from its API
    200 | {"status":"success","data":{"result":[{"metric":  | cut off
    401 | no                                                | GRESDECK_PROMETHEUS_TOKEN
    422 | {"status":"error","error":"too many for s3cret"}  | too many
    200 | {"status":"success","warnings":["a store is down"]} | only part of the answer: a store is down
    """)
    void aBadReplyGetsItsCauseAndNeverTheToken(int status, String body, String cause) throws IOException {
        Prometheus prometheus =
                new Prometheus(serve(status, body), Map.of("GRESDECK_PROMETHEUS_TOKEN", "s3cret"), Optional::empty);
        assertThatThrownBy(() -> prometheus.load(
                        Cluster.unknown(), Optional.empty(), new Period(Instant.EPOCH, Instant.ofEpochSecond(60))))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
        assertThat(received).containsExactly("Bearer s3cret ");
    }

    @Test
    void aWebhookGetsTextThatMentionsNobody() throws IOException {
        String url = serve(500, "") + "/secret";
        assertThatThrownBy(() -> Http.postToChat(url, "<!channel> @all", Map.of()))
                .hasMessageContaining("500")
                .hasMessageNotContaining("secret");
        assertThat(received)
                .singleElement()
                .asString()
                .startsWith("null {\"text\":\"&lt;!channel&gt; @")
                .doesNotContain("@all");
    }
}
