package gresdeck.connectors.http;

import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.store.StoredJson;
import gresdeck.model.access.ClusterException;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.HttpsURLConnection;

/** One HTTP request. It follows no redirect, so that a token goes only to the host that was named. */
public final class Http {
    static final Duration TIMEOUT = Duration.ofSeconds(30);
    static final int MAX_BYTES = 96 << 20;

    /** A status and a body. */
    static final class Reply {
        final int status;
        final byte[] body;

        Reply(int status, byte[] body) {
            this.status = status;
            this.body = body;
        }
    }

    private Http() {}

    /** Sends the text in the form that Slack and Mattermost accept. A message never names the URL, which is a secret. */
    public static void postToChat(String url, String text, Map<String, String> environment) {
        // Neither may read users' text as a link or as a mention of the whole channel.
        String plain = text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("@", "@\u200b")
                .replace("](", "]\u200b(");
        int status = send(
                        "The webhook",
                        url,
                        new Route(environment, Optional.empty()),
                        Map.of("Content-Type", "application/json"),
                        Optional.of(StoredJson.MAPPER.writeValueAsBytes(Map.of("text", plain))))
                .status;
        if (status / 100 != 2) {
            throw new ClusterException(
                    ClusterException.Kind.NETWORK, "The webhook answered with HTTP status " + status + ".");
        }
    }

    /** With a body it is a POST. */
    static Reply send(String server, String url, Route route, Map<String, String> headers, Optional<byte[]> body) {
        FutureTask<Reply> exchange = new FutureTask<>(() -> exchange(url, route, headers, body));
        Threads.named("http").newThread(exchange).start();
        try {
            return exchange.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            throw new ClusterException(
                    ClusterException.Kind.NETWORK,
                    server + " cannot be reached: "
                            + (cause instanceof UnknownHostException
                                    ? "its name does not resolve"
                                    : cause instanceof IOException || cause instanceof BadInputException
                                            ? Words.printable(String.valueOf(cause.getMessage())
                                                    .replace(url, "its URL"))
                                            : "its URL or token is malformed")
                            + ".");
        } catch (TimeoutException | InterruptedException e) {
            exchange.cancel(true);
            throw new ClusterException(
                    ClusterException.Kind.NETWORK, server + " gave no answer within " + Times.span(TIMEOUT) + ".", e);
        }
    }

    private static Reply exchange(String url, Route route, Map<String, String> headers, Optional<byte[]> body)
            throws IOException {
        URI target = URI.create(url);
        Optional<Proxy> proxy = route.proxyFor(target);
        HttpURLConnection connection = (HttpURLConnection)
                (proxy.isPresent()
                        ? target.toURL().openConnection(proxy.get())
                        : target.toURL().openConnection());
        if (connection instanceof HttpsURLConnection secure) {
            route.tls().ifPresent(secure::setSSLSocketFactory);
        }
        try {
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(10_000);
            connection.setReadTimeout((int) TIMEOUT.multipliedBy(2).toMillis());
            headers.forEach(connection::setRequestProperty);
            if (body.isPresent()) {
                connection.setDoOutput(true);
                connection.getOutputStream().write(body.get());
            }
            int status = connection.getResponseCode();
            InputStream stream = status < 400 ? connection.getInputStream() : connection.getErrorStream();
            byte[] bytes = stream == null ? new byte[0] : stream.readNBytes(MAX_BYTES);
            if (bytes.length == MAX_BYTES) {
                throw new IOException("its reply is longer than " + (MAX_BYTES >> 20) + " MiB");
            }
            return new Reply(status, bytes);
        } finally {
            connection.disconnect();
        }
    }
}
