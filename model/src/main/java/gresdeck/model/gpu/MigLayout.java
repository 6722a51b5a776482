package gresdeck.model.gpu;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The MIG instances of one card, in the order in which they are created. Without any, MIG is off. */
public record MigLayout(List<Instance> instances) {
    public static final MigLayout OFF = new MigLayout(List.of());
    private static final Pattern INSTANCE = Pattern.compile("(\\dg\\.[\\w.+-]+)/(\\d{1,3}):(\\d{1,2})");

    public record Instance(String profile, int id, int start) {}

    /** Reads {@link #text}. */
    public static MigLayout parse(String text) {
        return new MigLayout(Words.items(text).stream()
                .map(item -> {
                    Matcher match = INSTANCE.matcher(item);
                    if (!match.matches()) {
                        throw new IllegalArgumentException("a MIG layout has a bad value");
                    }
                    return new Instance(
                            match.group(1), Integer.parseInt(match.group(2)), Integer.parseInt(match.group(3)));
                })
                .toList());
    }

    /** Finds a place for each profile, which is named or given by its ID. Throws if they do not fit on the card. */
    public static MigLayout of(List<String> names, List<MigProfile> offered) {
        List<MigProfile> wanted = names.stream()
                .map(name -> offered.stream()
                        .filter(profile -> profile.name().equalsIgnoreCase(name.strip())
                                || name.strip().equals(Integer.toString(profile.id())))
                        .findFirst()
                        .orElseThrow(() ->
                                new BadInputException("The card has no MIG profile " + Words.quoted(name) + ". It has "
                                        + offered.stream().map(MigProfile::name).collect(joining(", ")) + ".")))
                .sorted(Comparator.comparingInt(MigProfile::size)
                        .thenComparingInt(MigProfile::computeSlices)
                        .thenComparing(MigProfile::name)
                        .reversed())
                .toList();
        for (MigProfile profile : offered) {
            if (Collections.frequency(wanted, profile) > profile.most()) {
                throw new BadInputException("At most " + profile.most() + " × " + profile.name() + " fit on the card.");
            }
        }
        int compute = offered.stream().mapToInt(MigProfile::computeSlices).max().orElse(0);
        return place(wanted, 0)
                .filter(placed ->
                        wanted.stream().mapToInt(MigProfile::computeSlices).sum() <= compute)
                .map(MigLayout::new)
                .orElseThrow(() -> new BadInputException(
                        count(wanted.stream().map(MigProfile::name)) + " do not fit on the card together. It has "
                                + compute + " compute slices and " + MigProfile.memorySlices(offered)
                                + " memory slices, and each profile may start only at some of them."));
    }

    /** {@code taken} has a bit for each memory slice in use. */
    private static Optional<List<Instance>> place(List<MigProfile> rest, int taken) {
        if (rest.isEmpty()) {
            return Optional.of(List.of());
        }
        MigProfile next = rest.get(0);
        for (int start : next.starts()) {
            int slices = ((1 << next.size()) - 1) << start;
            Optional<List<Instance>> others =
                    (taken & slices) == 0 ? place(rest.subList(1, rest.size()), taken | slices) : Optional.empty();
            if (others.isPresent()) {
                return Optional.of(
                        Stream.concat(Stream.of(new Instance(next.name(), next.id(), start)), others.get().stream())
                                .toList());
            }
        }
        return Optional.empty();
    }

    /** The profile of each GPU instance on the card. A compute instance such as 1c.3g.40gb counts as its GPU instance. */
    public static List<String> profilesOn(Card card) {
        return List.copyOf(card.instances().stream()
                .collect(toMap(
                        Card.Instance::gpuInstance,
                        instance -> instance.profile().replaceFirst("^\\d+c\\.", ""),
                        (first, again) -> first,
                        TreeMap::new))
                .values());
    }

    public boolean isOff() {
        return instances.isEmpty();
    }

    /** Such as "3g.40gb/9:4,1g.10gb/19:0". It is stored. */
    public String text() {
        return instances.stream()
                .map(one -> one.profile() + "/" + one.id() + ":" + one.start())
                .collect(joining(","));
    }

    /** For {@code nvidia-smi mig -cgi}. */
    public String arguments(boolean withStarts) {
        return instances.stream()
                .map(one -> one.id() + (withStarts ? ":" + one.start() : ""))
                .collect(joining(","));
    }

    /** nvidia-smi -L leaves out suffixes such as +me, so they are not compared. */
    public boolean isOn(Card card) {
        Function<Stream<String>, List<String>> plain = names ->
                names.map(name -> name.replaceFirst("(?<=gb).*", "")).sorted().toList();
        return card.migEnabled() != isOff()
                && card.fact(CardFact.PENDING_MIG_MODE).orElse(mode()).equals(mode())
                && plain.apply(profilesOn(card).stream())
                        .equals(plain.apply(instances.stream().map(Instance::profile)));
    }

    /** As nvidia-smi prints it. */
    public String mode() {
        return isOff() ? "Disabled" : "Enabled";
    }

    public String describe() {
        return isOff() ? "MIG off" : count(instances.stream().map(Instance::profile));
    }

    public static String describe(Card card) {
        return !card.migEnabled()
                ? OFF.describe()
                : card.instances().isEmpty() ? "MIG on, no instance" : count(profilesOn(card).stream());
    }

    private static String count(Stream<String> profiles) {
        return profiles
                .collect(groupingBy(
                        name -> name, () -> new TreeMap<String, Long>(Comparator.reverseOrder()), counting()))
                .entrySet()
                .stream()
                .map(group -> group.getValue() + " × " + group.getKey())
                .collect(joining(", "));
    }
}
