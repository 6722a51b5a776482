package gresdeck.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Period;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that a real Prometheus does not give on demand, from a server on loopback. */
class HttpTest {
    private final List<String> received = new CopyOnWriteArrayList<>();
    private HttpServer server;

    private String serve(int status, String body) throws IOException {
        return serve(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0), status, body);
    }

    private String serve(HttpServer unstarted, int status, String body) {
        server = unstarted;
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

    @Test
    void aWebhookGoesThroughTheProxyUnlessItsHostIsExempt() throws IOException {
        String proxy = serve(200, "");
        Http.postToChat("http://chat.invalid/hook", "down", Map.of("HTTP_PROXY", proxy));
        assertThat(received).singleElement().asString().contains("down");
        Route route = new Route(Map.of("https_proxy", proxy, "no_proxy", "a.invalid, .site.invalid"), Optional.empty());
        assertThat(route.proxyFor(URI.create("https://chat.site.invalid/"))).isEmpty();
        assertThat(route.proxyFor(URI.create("https://chat.othersite.invalid/")))
                .isPresent();
    }

    private static void loadFrom(String url, Map<String, String> environment) {
        new Prometheus(url, environment, Optional::empty)
                .load(Cluster.unknown(), Optional.empty(), new Period(Instant.EPOCH, Instant.ofEpochSecond(60)));
    }

    @Test
    void prometheusGetsBasicAuthAndAClientCertificate(@TempDir Path folder)
            throws IOException, GeneralSecurityException, InterruptedException {
        String keys = folder.resolve("keys.p12").toString();
        String authority = folder.resolve("ca.pem").toString();
        for (String arguments : List.of(
                "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1", "-exportcert -rfc -file ca.pem")) {
            List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
            command.addAll(List.of((arguments + " -keystore keys.p12 -storepass secret").split(" ")));
            assertThat(new ProcessBuilder(command)
                            .directory(folder.toFile())
                            .start()
                            .waitFor())
                    .isZero();
        }
        HttpsServer secure = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        SSLContext context = Route.tls(keys, "secret", authority);
        secure.setHttpsConfigurator(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters demanding = context.getDefaultSSLParameters();
                demanding.setNeedClientAuth(true);
                parameters.setSSLParameters(demanding);
            }
        });
        String url = serve(secure, 200, "{\"status\":\"success\",\"data\":{\"result\":[]}}")
                .replace("http:", "https:");

        assertThatThrownBy(() -> loadFrom(url, Map.of("GRESDECK_PROMETHEUS_CA", authority)))
                .hasMessageContaining("cannot be reached");
        loadFrom(
                url,
                Map.of(
                        "GRESDECK_PROMETHEUS_CA",
                        authority,
                        "GRESDECK_PROMETHEUS_CERT",
                        keys,
                        "GRESDECK_PROMETHEUS_CERT_PASSWORD",
                        "secret",
                        "GRESDECK_PROMETHEUS_BASIC_AUTH",
                        "a:b"));
        assertThat(received).containsExactly("Basic YTpi ");
    }
}
