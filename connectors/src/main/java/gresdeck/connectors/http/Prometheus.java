package gresdeck.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.connectors.store.StoredJson;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Series;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;

/** Reads dcgm-exporter's metrics from Prometheus, directly or with curl on the head node. Its credentials come from the environment, and are kept only in memory. */
public final class Prometheus {
    private static final String LOAD = "DCGM_FI_DEV_GPU_UTIL";
    private static final String XID = "DCGM_FI_DEV_XID_ERRORS";
    private static final String THROUGH_HEAD = "ssh+";
    private static final int MAX_POINTS = 1_000_000;

    private final String url;
    private final Map<String, String> environment;
    private final String token;
    private final Supplier<Optional<Shell>> head;

    public Prometheus(String url, Map<String, String> environment, Supplier<Optional<Shell>> head) {
        this.url = url.replaceFirst("/+$", "");
        this.environment = environment;
        this.head = head;
        String basic = setting("BASIC_AUTH");
        token = basic.isEmpty() ? setting("TOKEN") : Base64.getEncoder().encodeToString(basic.getBytes(UTF_8));
    }

    private String setting(String name) {
        return environment.getOrDefault("GRESDECK_PROMETHEUS_" + name, "").strip();
    }

    private String authorization() {
        return (setting("BASIC_AUTH").isEmpty() ? "Bearer " : "Basic ") + token;
    }

    private Route route() {
        try {
            return new Route(
                    environment,
                    (setting("CERT") + setting("CA")).isEmpty()
                            ? Optional.empty()
                            : Optional.of(Route.tls(setting("CERT"), setting("CERT_PASSWORD"), setting("CA"))
                                    .getSocketFactory()));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new BadInputException(
                    "GRESDECK_PROMETHEUS_CERT must name a PKCS #12 file, and GRESDECK_PROMETHEUS_CA a PEM file: "
                            + Words.printable(String.valueOf(e.getMessage())),
                    e);
        }
    }

    /** Of one node, or of all. The step grows with the number of GPUs, so that a reply has a bounded size. */
    public List<Series> load(Cluster cluster, Optional<String> node, Period period) {
        long gpus = node.isPresent()
                ? 2000
                : cluster.nodes().stream().mapToLong(one -> one.gpus().size()).sum();
        long step =
                Math.max(2, period.length().toSeconds() / Math.max(24, Math.min(2880, MAX_POINTS / Math.max(1, gpus))));
        return range(
                        cluster,
                        query(
                                node,
                                selector -> step < 120
                                        ? LOAD + selector
                                        : "avg_over_time(" + LOAD + selector + "[" + step + "s])"),
                        period,
                        step)
                .stream()
                .map(Series::withoutImpossibleLoads)
                .toList();
    }

    /** The exporter shows the last Xid of each card until another follows, or 0. */
    public List<Series> xids(Cluster cluster, Optional<String> node, Period period) {
        return range(
                cluster,
                query(node, selector -> XID + selector),
                period,
                Math.max(2, period.length().toSeconds() / (node.isPresent() ? 500 : 4)));
    }

    /** Only a plain name goes into a query. Newer exporters write the label in lower case. */
    private static String query(Optional<String> node, UnaryOperator<String> withSelector) {
        return node.map(name -> {
                    if (!name.matches("[\\w.-]+")) {
                        throw new BadInputException(Words.quoted(name) + " cannot be a host name in Prometheus.");
                    }
                    return Stream.of("Hostname", "hostname")
                            .map(label ->
                                    withSelector.apply("{" + label + "=~\"" + name.replace(".", "[.]") + "([.].*)?\"}"))
                            .collect(joining(" or "));
                })
                .orElseGet(() -> withSelector.apply(""));
    }

    private List<Series> range(Cluster cluster, String query, Period period, long step) {
        int points = (int) ((period.length().toSeconds() + step - 1) / step) + 1;
        Instant first = Instant.ofEpochSecond(period.until().getEpochSecond() - (points - 1) * step);
        Http.Reply reply = get("/api/v1/query_range?query=" + URLEncoder.encode(query, UTF_8) + "&start="
                + first.getEpochSecond() + "&end=" + period.until().getEpochSecond() + "&step=" + step);
        if (reply.status == 401 || reply.status == 403) {
            throw failure(
                    "refuses the request (HTTP status " + reply.status
                            + "). Put a valid token into GRESDECK_PROMETHEUS_TOKEN, or USER:PASSWORD into GRESDECK_PROMETHEUS_BASIC_AUTH.");
        }
        Map<String, String> said = new HashMap<>();
        List<Series> series = new ArrayList<>();
        // A reply is read one series at a time, as its whole tree would take ten times its size.
        try (JsonParser json = StoredJson.MAPPER
                .rebuild()
                .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build()
                .createParser(reply.body)) {
            while (json.nextToken() != null) {
                if (json.currentToken() == JsonToken.PROPERTY_NAME
                        && json.currentName().equals("result")
                        && json.nextToken() == JsonToken.START_ARRAY) {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        series.add(series(cluster, json.readValueAsTree(), first, step, points));
                    }
                } else if (json.currentToken() == JsonToken.VALUE_STRING) {
                    said.put(
                            requireNonNullElse(
                                    json.currentName(),
                                    String.valueOf(
                                            json.streamReadContext().getParent().currentName())),
                            json.getString());
                }
            }
        } catch (JacksonException | NumberFormatException e) {
            said.clear();
        }
        if (said.containsKey("error") || said.containsKey("warnings")) {
            throw failure((said.containsKey("error") ? "reports an error: " : "gave only part of the answer: ")
                    + Words.printable(Words.shortened(
                            said.getOrDefault("error", said.getOrDefault("warnings", ""))
                                    .replace(token.isEmpty() ? "\0" : token, "…"),
                            200)));
        }
        if (reply.status >= 500) {
            throw failure("has failed, with HTTP status " + reply.status + ". See its log.");
        }
        if (!"success".equals(said.get("status"))) {
            throw failure("gave "
                    + (reply.body.length == 0 ? "an empty reply" : "a reply that is cut off, or is not from its API")
                    + " (HTTP status " + reply.status + "). Check the URL.");
        }
        return series;
    }

    private static Series series(Cluster cluster, JsonNode result, Instant first, long step, int points) {
        UnaryOperator<String> label = name -> result.path("metric").path(name).asString("");
        List<String> hosts = Stream.of("Hostname", "hostname", "node", "instance")
                .map(label)
                .map(host -> host.replaceFirst(":\\d+$", ""))
                .flatMap(host -> Stream.of(host, host.replaceFirst("\\..*", "")))
                .filter(host -> !host.isEmpty())
                .toList();
        List<Float> values = new ArrayList<>(Collections.nCopies(points, Float.NaN));
        for (JsonNode pair : result.path("values")) {
            long point = Math.round((pair.path(0).asDouble() - first.getEpochSecond()) / step);
            if (point >= 0 && point < points && !pair.path(1).asString().endsWith("Inf")) {
                values.set((int) point, Float.valueOf(pair.path(1).asString()));
            }
        }
        return new Series(
                hosts.stream()
                        .filter(host -> cluster.node(host).isPresent())
                        .findFirst()
                        .orElse(hosts.isEmpty() ? "" : hosts.get(Math.min(1, hosts.size() - 1))),
                label.apply("UUID"),
                label.apply("gpu"),
                label.apply("hpc_job"),
                first,
                step,
                values);
    }

    private Http.Reply get(String path) {
        if (!token.matches("[!-~]*")) {
            throw new BadInputException("GRESDECK_PROMETHEUS_TOKEN holds a character that a token cannot have.");
        }
        if (!url.startsWith(THROUGH_HEAD)) {
            return Http.send(
                    "Prometheus at " + url,
                    url + path,
                    route(),
                    token.isEmpty() ? Map.of() : Map.of("Authorization", authorization()),
                    Optional.empty());
        }
        Shell shell =
                head.get().orElseThrow(() -> failure("is to be asked from the head node, and this source has none."));
        // The token goes in on the standard input, where no process list shows it.
        Output output = shell.run(Command.of(
                        "curl",
                        "-q",
                        "-gsS",
                        "-m",
                        Long.toString(Http.TIMEOUT.toSeconds()),
                        "-H",
                        "@-",
                        "-w",
                        "%{http_code}",
                        url.substring(THROUGH_HEAD.length()) + path)
                .reading(token.isEmpty() ? "Accept: application/json" : "Authorization: " + authorization()));
        if (!output.ok()) {
            throw failure(
                    output.status() == 127
                            ? "cannot be asked: the head node has no curl."
                            : "cannot be reached from the head node: " + output.errorSummary());
        }
        byte[] bytes = output.bytes();
        return new Http.Reply(
                Integer.parseInt(new String(bytes, bytes.length - 3, 3, UTF_8)),
                Arrays.copyOf(bytes, bytes.length - 3));
    }

    private ClusterException failure(String what) {
        return new ClusterException(ClusterException.Kind.NETWORK, "Prometheus at " + url + " " + what);
    }
}
