package gresdeck.model.query;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The filter line: hostlists, plain words and terms such as {@code type:a100 user:alice free>=2}.
 *
 * <p>All terms must match, but one of several hostlists is enough. Commas give alternatives, {@code *} stands for anything, and a
 * leading {@code -} negates.
 */
public final class Filter {
    public static final Filter NONE = new Filter();
    public static final List<String> KEYS = List.of(
            "type",
            "user",
            "job",
            "account",
            "state",
            "partition",
            "feature",
            "reason",
            "name",
            "health",
            "drift",
            "campaign",
            "driver",
            "cuda",
            "vbios",
            "kernel",
            "slurmd",
            "ecc",
            "power");

    private static final Pattern WORD = Pattern.compile("(?:[^\\s\"]|\"[^\"]*\"?)++");
    private static final Pattern COMPARISON = Pattern.compile("(free|used|gpus)(>=|<=|=|:|>|<)(.*)");
    private static final Set<String> JOB_KEYS = Set.of("user", "job", "account", "name");

    private static final Set<String> OF_JOB_RECORDS = Set.of("user", "job", "account", "type", "partition");

    private record Term(BiPredicate<Cluster, Node> node, BiPredicate<Cluster, Job> job) {}

    private final List<Term> terms = new ArrayList<>();
    private final List<Predicate<Gpu>> typeTerms = new ArrayList<>();
    private final List<Predicate<Gpu>> holderTerms = new ArrayList<>();
    private boolean countsFree;
    private Optional<String> termBeyondSacct = Optional.empty();

    private Filter() {}

    public static Filter parse(String text) {
        Filter filter = new Filter();
        filter.read(text);
        return filter.terms.isEmpty() ? NONE : filter;
    }

    private void read(String text) {
        List<String> plainWords = new ArrayList<>();
        for (String written :
                WORD.matcher(text).results().map(MatchResult::group).toList()) {
            boolean negated = written.length() > 1 && (written.startsWith("-") || written.startsWith("!"));
            String word = Words.lower(negated ? written.substring(1) : written).replace("\"", "");
            Matcher comparison = COMPARISON.matcher(word);
            int colon = word.indexOf(':');
            Term term;
            if (comparison.matches()) {
                term = comparison(comparison);
                countsFree |= comparison.group(1).equals("free");
            } else if (colon > 0) {
                if (colon == word.length() - 1) {
                    continue;
                }
                term = keyTerm(word.substring(0, colon), word.substring(colon + 1), negated);
            } else if (negated) {
                term = plain(List.of(word));
            } else {
                plainWords.add(word);
                continue;
            }
            if (comparison.matches() || (colon > 0 && !OF_JOB_RECORDS.contains(word.substring(0, colon)))) {
                termBeyondSacct = Optional.of(written);
            }
            terms.add(negated ? new Term(term.node().negate(), term.job().negate()) : term);
        }
        if (!plainWords.isEmpty()) {
            terms.add(plain(plainWords));
        }
    }

    /** A term that needs more than sacct's record of a job. */
    public Optional<String> termBeyondSacct() {
        return termBeyondSacct;
    }

    /** Whether a scan of the cards could change which nodes match. */
    public boolean countsFree() {
        return countsFree;
    }

    public List<Node> nodesOf(Cluster cluster) {
        return terms.isEmpty()
                ? cluster.nodes()
                : cluster.nodes().stream()
                        .filter(node -> matches(cluster, node))
                        .toList();
    }

    public boolean matches(Cluster cluster, Node node) {
        return terms.stream().allMatch(term -> term.node().test(cluster, node));
    }

    public boolean matches(Cluster cluster, Job job) {
        return terms.stream().allMatch(term -> term.job().test(cluster, job));
    }

    /** Whether this GPU matches the type and holder terms. The map dims those that do not. */
    public boolean highlights(Gpu gpu) {
        return allMatch(typeTerms, gpu) && allMatch(holderTerms, gpu);
    }

    /** Whether this GPU matches the type terms, if there are any. */
    public boolean admitsType(Gpu gpu) {
        return allMatch(typeTerms, gpu);
    }

    private static boolean allMatch(List<Predicate<Gpu>> tests, Gpu gpu) {
        // It runs for every GPU in every frame, so it makes no iterator.
        for (int i = 0; i < tests.size(); i++) {
            if (!tests.get(i).test(gpu)) {
                return false;
            }
        }
        return true;
    }

    private static Term plain(List<String> words) {
        Set<String> hosts = new HashSet<>();
        List<Predicate<String>> fragments = new ArrayList<>();
        for (String word : words) {
            if (word.contains("[") || word.contains(",")) {
                hosts.addAll(Hostlist.expand(word));
            } else {
                fragments.add(
                        word.contains("*")
                                ? values(word)
                                : value -> Words.lower(value).contains(word));
            }
        }
        Predicate<String> fragment = value -> fragments.stream().anyMatch(test -> test.test(value));
        Predicate<String> host = name -> hosts.contains(Words.lower(name)) || fragment.test(name);
        Predicate<Job> own = job ->
                fragment.test(job.user()) || words.contains(job.label()) || words.contains(Long.toString(job.id()));
        return new Term(
                (cluster, node) -> host.test(node.name())
                        || node.types().stream().anyMatch(type -> words.contains(Words.lower(type)))
                        || cluster.jobsOn(node.name()).stream()
                                .anyMatch(job -> words.contains(Words.lower(job.user()))),
                (cluster, job) -> own.test(job)
                        || fragment.test(job.name())
                        || job.nodes().stream().anyMatch(host));
    }

    /** Counts only the GPUs that a type term picks, so {@code type:a100 free>=2} means two free A100s. */
    private Term comparison(Matcher match) {
        String number = match.group(3);
        if (!Words.isDigits(number) || number.length() > 6) {
            throw new BadInputException(Words.quoted(match.group()) + " needs a number, as in free>=2.");
        }
        int bound = Integer.parseInt(number);
        String operator = match.group(2).replace(':', '=');
        Predicate<Gpu> counted = switch (match.group(1)) {
            case "free" -> gpu -> gpu.use() == Gpu.Use.FREE;
            case "used" -> Gpu::inUse;
            default -> gpu -> true;
        };
        return aboutNodes(node -> {
            long count = node.gpus().stream()
                    .filter(gpu -> counted.test(gpu) && admitsType(gpu))
                    .count();
            return operator.contains(count == bound ? "=" : count > bound ? ">" : "<");
        });
    }

    private Term keyTerm(String key, String text, boolean negated) {
        Predicate<String> value = values(text);
        if (JOB_KEYS.contains(key)) {
            Predicate<Job> test = jobTest(key, text, value);
            if (!negated) {
                holderTerms.add(gpu -> gpu.holders().stream().anyMatch(holder -> test.test(holder.job())));
            }
            return new Term(
                    (cluster, node) -> cluster.jobsOn(node.name()).stream().anyMatch(test),
                    (cluster, job) -> test.test(job));
        }
        switch (key) {
            case "type" -> {
                Predicate<Gpu> type =
                        gpu -> value.test(gpu.typeLabel()) || (gpu.migProfile().isPresent() && value.test("mig"));
                if (!negated) {
                    typeTerms.add(type);
                }
                return new Term(
                        (cluster, node) -> node.gpus().stream().anyMatch(type),
                        (cluster, job) -> cluster.holdings(job).stream().anyMatch(held -> type.test(held.gpu()))
                                || job.requestedGres().stream()
                                        .anyMatch(item -> value.test(item.name())
                                                || (item.type() != null && value.test(item.type()))));
            }
            case "state" -> {
                Term nodes = aboutNodes(node -> value.test(node.state().label().replace(' ', '_'))
                        || value.test(node.state().labelWithoutReboot().replace(' ', '_'))
                        || node.state().words().stream().anyMatch(value));
                return new Term(nodes.node(), nodes.job().or((cluster, job) -> value.test(job.state())));
            }
            case "partition" -> {
                return new Term(
                        (cluster, node) -> node.partitions().stream().anyMatch(value),
                        (cluster, job) -> Stream.of(job.partition().split(",")).anyMatch(value));
            }
            case "health" -> {
                countsFree = true;
                Predicate<Gpu> test = gpu -> gpu.cardObstacle()
                        .filter(found -> value.test(found.kind().id())
                                || (found.kind() != Obstacle.Kind.PROHIBITED
                                        && (value.test("faulty") || value.test("sick"))))
                        .isPresent();
                if (!negated) {
                    holderTerms.add(test);
                }
                return aboutNodes(node -> node.gpus().stream().anyMatch(test));
            }
            case "drift", "campaign", "driver", "cuda", "vbios", "kernel", "slurmd", "ecc", "power" -> {
                NodeLabel label = NodeLabel.valueOf(key.toUpperCase(Locale.ROOT));
                countsFree |= label.needsScan();
                return aboutNodes(node -> !node.label(label).equals(NodeLabel.NO_DRIFT)
                        ? Stream.of(node.label(label).split(", "))
                                .anyMatch(one -> !one.isEmpty()
                                        && (text.equals("any") || value.test(one) || value.test(one.replace(" W", ""))))
                        : value.test(NodeLabel.NO_DRIFT));
            }
            case "feature" -> {
                return aboutNodes(node -> node.features().stream().anyMatch(value));
            }
            case "reason" -> {
                return new Term(
                        (cluster, node) -> node.reason() != null
                                && Words.lower(node.reason().text()).contains(text),
                        (cluster, job) -> Words.lower(job.reason()).contains(text));
            }
            default ->
                throw new BadInputException(
                        "There is no filter term " + Words.quoted(key + ":") + "." + Words.suggestion(key, KEYS)
                                + " The terms are " + String.join(", ", KEYS) + ", free, used and gpus.");
        }
    }

    private static Predicate<Job> jobTest(String key, String text, Predicate<String> value) {
        return switch (key) {
            case "user" -> job -> value.test(job.user());
            case "account" -> job -> value.test(job.owner().account());
            case "name" -> job -> Words.lower(job.name()).contains(text) || value.test(job.name());
            default ->
                job -> value.test(Long.toString(job.id()))
                        || value.test(job.label())
                        || value.test(job.label().split("[_+]")[0]);
        };
    }

    private static Term aboutNodes(Predicate<Node> test) {
        return new Term(
                (cluster, node) -> test.test(node),
                (cluster, job) -> job.nodes().stream()
                        .flatMap(name -> cluster.node(name).stream())
                        .anyMatch(test));
    }

    private static Predicate<String> values(String text) {
        String alternatives = Stream.of(text.split(","))
                .map(value ->
                        Stream.of(value.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")))
                .collect(joining("|"));
        Predicate<String> matches =
                Pattern.compile(alternatives, Pattern.CASE_INSENSITIVE).asMatchPredicate();
        // Cached, because the same few users and types are tested for every GPU in every frame.
        Map<String, Boolean> known = new ConcurrentHashMap<>();
        return value -> known.computeIfAbsent(value, matches::test);
    }
}
