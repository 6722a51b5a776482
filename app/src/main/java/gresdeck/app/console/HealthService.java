package gresdeck.app.console;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.connectors.gpu.DcgmReport;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.change.note.NoteRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.doctor.DoctorInput;
import gresdeck.model.doctor.Report;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.CardEvent;
import gresdeck.model.health.CardRecord;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.health.ScanCoverage;
import gresdeck.model.health.Verification;
import gresdeck.model.inventory.Inventory;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.notice.Briefing;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the health of nodes, verifies them, and finds the record of a card. Calls block. */
public final class HealthService {
    private static final Pattern PLACE = Pattern.compile("(.+):(\\d{1,4})");
    private static final Duration TIME_TO_COME_UP = Duration.ofSeconds(60);
    private static final String STATUS = "gresdeck-status=";

    private final Session session;

    HealthService(Session session) {
        this.session = session;
    }

    /** No names means every node that has GPUs and is meant to be up. */
    public HealthReport report(List<String> names, Instant since) {
        Cluster cluster = session.reader().read();
        List<Node> asked = names.isEmpty()
                ? cluster.nodes().stream()
                        .filter(node -> node.isAwake()
                                || (node.state().isDown() && !node.state().isAsleep()))
                        .toList()
                : cluster.require(names);
        List<Node> nodes = asked.stream().filter(node -> !node.gpus().isEmpty()).toList();
        Map<String, NodeScan> scans = session.gpus().examine(cluster, nodes);
        Report report = Doctor.examineHealth(
                cluster.withNodes(nodes), session.gpus().seen(Optional.empty(), DoctorInput.Cards.USUAL_IDLE));
        Coverage coverage = Coverage.read(cluster.readAt(), NodeScan.HOLDS_FOR)
                .without(nodes.isEmpty() ? List.of("No node with GPUs is up.") : List.of())
                .and(ScanCoverage.of(asked, name -> Optional.ofNullable(scans.get(name))));
        return HealthReport.of(
                cluster, scans.values(), since, report.findings(), coverage, List.of(), cluster.readAt());
    }

    /** Reads the cluster, and unless {@code headOnly} the cards of every node that is up. */
    public Briefing briefing(boolean headOnly) {
        Cluster first = session.reader().read();
        if (!headOnly) {
            session.gpus().refresh(first, Node.names(first.nodes()), () -> true);
        }
        // The queue is read last, so that it has every job whose processes were seen.
        Cluster cluster = headOnly ? first : session.reader().read();
        return session.briefing()
                .of(
                        CardObstacles.of(cluster, session.gpus()::latest).mark(cluster),
                        session.changes().recent(),
                        Optional.of(session.doctor().examine(cluster)),
                        Optional.empty(),
                        cluster.readAt());
    }

    /** From now on, the links and ports that the nodes have up are the ones that they should have. */
    public void acceptLinks(List<String> names) {
        session.gpus().acceptLinks(Node.names(session.reader().read().require(names)));
    }

    /** For a node that has just been rebooted, reset or updated. It gives the fabric, links and ports time to come up. */
    Verification verifyOnceUp(Supplier<Cluster> cluster, String name, ReturnTests tests, WantedSettings wanted) {
        Instant deadline = session.timing().now().plus(TIME_TO_COME_UP);
        while (true) {
            Verification found = verify(cluster.get(), List.of(name), new ReturnTests(0, "", tests.target()), wanted)
                    .get(0);
            if (found.isFit() && !tests.programs().isEmpty()) {
                return verify(cluster.get(), List.of(name), tests, wanted).get(0);
            }
            if (!found.mayPassSoon() || session.timing().now().isAfter(deadline)) {
                return found;
            }
            session.timing().pause(Duration.ofSeconds(5));
        }
    }

    /** Tests that run as root leave a note in the journal. */
    public List<Verification> verify(List<String> names, ReturnTests tests) {
        Cluster cluster = readOnceAnswered(names);
        List<String> tested = Node.names(cluster.require(names).stream()
                .filter(node -> !tests.programs().isEmpty()
                        && whyNotTested(cluster, node).isEmpty())
                .toList());
        if (!tested.isEmpty()) {
            ChangeService changes = session.changes();
            changes.run(
                    changes.review(
                            new NoteRequest(
                                    tested,
                                    Words.shortened(
                                            "Verified with " + String.join(" and ", tests.programs()) + " as root.",
                                            900)),
                            cluster),
                    new RunControl(entry -> {}));
        }
        return verify(cluster, names, tests, session.wanted().read());
    }

    /** Slurm flags a node that was just returned to service as not responding, until its slurmd has answered. */
    private Cluster readOnceAnswered(List<String> names) {
        Cluster cluster = session.reader().read();
        for (int tries = 0;
                tries < 5 && cluster.require(names).stream().anyMatch(HealthService::mayAnswerSoon);
                tries++) {
            session.timing().pause(Duration.ofSeconds(2));
            cluster = session.reader().read();
        }
        return cluster;
    }

    private static boolean mayAnswerSoon(Node node) {
        return node.state().has(NodeFlag.NOT_RESPONDING)
                && node.isAwake()
                && !node.state().isDown();
    }

    private List<Verification> verify(Cluster cluster, List<String> names, ReturnTests tests, WantedSettings settings) {
        List<Node> nodes = cluster.require(names);
        Map<String, List<Verification.Check>> more = new ConcurrentHashMap<>();
        Parallel.each(nodes, Hosts.FAN_OUT, node -> more.put(node.name(), run(tests, cluster, node)));
        // The cards are read last, so that an Xid which a test caused is seen.
        Map<String, NodeScan> scans = session.gpus().examine(cluster, nodes);
        Map<String, List<GpuOrder>> wanted = settings.byNode();
        return nodes.stream()
                .map(node -> Verification.of(
                                node,
                                Objects.requireNonNull(scans.get(node.name())),
                                wanted.getOrDefault(node.name(), List.of()),
                                session.timing().now())
                        .with(tests.targetVersion()
                                .filter(target -> !target.item().needsScan()
                                        || !node.gpus().isEmpty())
                                .map(target -> List.of(Verification.ofTarget(
                                        target,
                                        Inventory.valueOf(
                                                node, Optional.ofNullable(scans.get(node.name())), target.item()),
                                        session.timing().now())))
                                .orElse(List.of()))
                        .with(more.getOrDefault(node.name(), List.of())))
                .toList();
    }

    private List<Verification.Check> run(ReturnTests tests, Cluster cluster, Node node) {
        List<Verification.Check> checks = new ArrayList<>();
        if (tests.diagLevel() > 0 && !node.gpus().isEmpty()) {
            checks.addAll(test(
                    "dcgmi",
                    cluster,
                    node,
                    List.of("dcgmi", "diag", "-r", Integer.toString(tests.diagLevel()), "-j"),
                    DcgmReport::ofRun));
        }
        if (!tests.script().isEmpty()) {
            checks.addAll(test(
                    "Script",
                    cluster,
                    node,
                    List.of(tests.script()),
                    (status, output) -> List.of(new Verification.Check(
                            "Script",
                            status == 0 ? Verification.Result.PASSED : Verification.Result.FAILED,
                            status == 0
                                    ? ""
                                    : "It exited with " + status + ". "
                                            + Words.printable(output.substring(Math.max(0, output.length() - 300))
                                                    .strip())))));
        }
        return checks;
    }

    private Optional<String> whyNotTested(Cluster cluster, Node node) {
        if (session.changes().whyReadOnly().isPresent()) {
            return session.changes().whyReadOnly();
        }
        if (session.source().commandRunner().flatMap(CommandRunner::hosts).isEmpty()) {
            return Optional.of("There are no real nodes to run it on.");
        }
        return node.isOutOfService() && Occupancy.of(cluster, List.of(node)).isEmpty()
                ? Optional.empty()
                : Optional.of("It may load the cards, so drain the node and let its jobs end first.");
    }

    private List<Verification.Check> test(
            String name,
            Cluster cluster,
            Node node,
            List<String> command,
            BiFunction<Integer, String, List<Verification.Check>> judge) {
        Function<String, List<Verification.Check>> skipped =
                why -> List.of(new Verification.Check(name, Verification.Result.SKIPPED, why));
        Optional<ReadBack.Hosts> hosts = session.source().commandRunner().flatMap(CommandRunner::hosts);
        Optional<String> objection = whyNotTested(cluster, node);
        try {
            if (objection.isPresent()) {
                return skipped.apply(objection.get());
            }
            String output = hosts.orElseThrow()
                    .output(
                            node.name(),
                            tools -> Command.script(
                                            "\"$@\" 2>&1; echo \"" + STATUS + "$?\"", command.toArray(String[]::new))
                                    .asRoot()
                                    .within(Duration.ofHours(3)));
            int end = output.lastIndexOf(STATUS);
            int status =
                    Integer.parseInt(output.substring(end + STATUS.length()).strip());
            return status == 127
                    ? skipped.apply(Words.printable(command.get(0)) + " is not on the node.")
                    : judge.apply(status, output.substring(0, end));
        } catch (ExplainedException e) {
            return skipped.apply(e.getMessage());
        }
    }

    /** The name is a serial number, a UUID, or NODE:IDX. */
    public CardRecord card(String name) {
        if (!session.gpus().isAvailable()) {
            throw new BadInputException("Saved output has no card records. Connect to the cluster itself.");
        }
        // Other admins' repairs reach the records as their entries arrive.
        session.changes().recent();
        Matcher place = PLACE.matcher(name.strip());
        if (place.matches()) {
            return cardAt(place.group(1), Integer.parseInt(place.group(2)));
        }
        List<CardRecord> found = session.records().find(name.strip());
        Cluster cluster = session.reader().read();
        if (found.isEmpty()) {
            session.gpus().scanAll(cluster, () -> true);
        } else {
            session.gpus()
                    .examine(
                            cluster,
                            found.stream()
                                    .flatMap(card -> card.places().stream()
                                            .skip(card.places().size() - 1L))
                                    .flatMap(last -> cluster.node(last.node()).stream())
                                    .distinct()
                                    .toList());
        }
        found = session.records().find(name.strip());
        if (found.size() != 1) {
            throw new BadInputException(
                    found.isEmpty()
                            ? "No card with the serial number or UUID " + Words.quoted(name)
                                    + " has been seen in this cluster."
                            : "Several GPUs have that serial number. Name one by its UUID: "
                                    + Words.some(
                                            found.stream().map(CardRecord::uuid).toList(), 8) + ".");
        }
        return found.get(0);
    }

    private CardRecord cardAt(String name, int index) {
        Cluster cluster = session.reader().read();
        Node node = cluster.require(List.of(name)).get(0);
        if (index >= node.gpus().size()) {
            throw new BadInputException(node.name() + " has no IDX " + index + ": it has "
                    + Words.count(node.gpus().size(), "GPU") + ".");
        }
        NodeScan scan = session.records()
                .completed(
                        node,
                        Objects.requireNonNull(
                                session.gpus().examine(cluster, List.of(node)).get(node.name())));
        CardIdentity card = scan.identity(index)
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.COMMAND,
                        "No card answers at " + node.name() + " IDX " + index
                                + ", and none has been seen there before. "
                                + scan.gpu(index).problem()));
        return session.records().find(card.uuid()).stream()
                .findFirst()
                .orElseGet(() -> new CardRecord(
                        card.uuid(),
                        card.model(),
                        Optional.ofNullable(scan.gpu(index).card())
                                .map(Card::vitals)
                                .orElse(new Vitals(card.serial(), "", "", "", Map.of())),
                        List.of(new CardRecord.Place(node.name(), index, card.bus(), scan.at(), scan.at())),
                        CardEvent.of(cluster, scan).stream()
                                .filter(event -> event.uuid().equals(card.uuid()))
                                .toList()));
    }
}
