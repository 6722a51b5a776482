package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.config.edit.ReplaceText;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;

/**
 * Pauses a rollout until the site's own tool has deployed the files. Finishing the entry goes on from there.
 *
 * @param hosts those that must get the same files as the controller
 * @param digest of the meaning of the wanted files, since the tool may write other comments
 */
public record AwaitFiles(List<String> hosts, String digest, ReplaceText edit) implements Step.Check {
    static AwaitFiles of(Deployment now, Deployment wanted) {
        Function<ConfigSet, String> digests = digests();
        String digest = digests.apply(wanted.main());
        return new AwaitFiles(
                wanted.hosts().stream()
                        .filter(host -> !host.configless()
                                && digests.apply(host.files()).equals(digest))
                        .map(Deployment.Host::name)
                        .toList(),
                digest,
                ReplaceText.between(now.main(), wanted.main()));
    }

    /** Whether every host that reads the controller's kind of gres.conf has the checkout's files. */
    public static boolean hasArrived(ConfigSet checkout, Deployment deployed) {
        Function<ConfigSet, String> digests = digests();
        String wanted = digests.apply(deployed.main().overlaidWith(checkout));
        return deployed.variants().stream()
                .filter(files -> files == deployed.main()
                        || files.gresLines().stream().noneMatch(line -> line.opensWith("Name")))
                .allMatch(files -> digests.apply(files).equals(wanted));
    }

    private static Function<ConfigSet, String> digests() {
        Map<ConfigSet, String> known = new HashMap<>();
        return files ->
                known.computeIfAbsent(files, key -> ConfigMeaning.of(key).digest());
    }

    /** The hosts that were read and still have other files. */
    List<String> lagging(Deployment now) {
        Function<ConfigSet, String> digests = digests();
        Set<String> awaited = Set.copyOf(hosts);
        return now.hosts().stream()
                .filter(host -> awaited.contains(host.name())
                        && !digests.apply(host.files()).equals(digest))
                .map(Deployment.Host::name)
                .toList();
    }

    private String files() {
        return edit.changes().isEmpty()
                ? "the files"
                : Words.printable(
                        Words.some(edit.changes().stream().map(FileChange::name).toList(), 4));
    }

    @Override
    public String summary() {
        return "Wait until your tool has deployed " + files() + " to " + Hostlist.fold(hosts);
    }

    @Override
    public List<String> diffLines() {
        return edit.changes().stream()
                .flatMap(change -> change.diffLines().stream()
                        .map(line -> line.replaceFirst("^@@ ", Matcher.quoteReplacement("@@ " + change.name() + ", "))))
                .toList();
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> Verdict.of("Deploy " + files() + " now.", Verdict.Status.PAUSE));
    }

    /** The admin is told to deploy only while that is safe. */
    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(DrainedCheck.broken(DrainedCheck.class, now), this);
    }

    @Override
    public Optional<String> awaitedFiles(BiFunction<Boolean, Survey, Deployment> deployed) {
        Survey survey = new Survey(edit.files(), List.of());
        if (!lagging(deployed.apply(false, survey)).isEmpty()) {
            return Optional.of("your tool to deploy " + files() + ". Deploy now.");
        }
        List<String> lagging = lagging(deployed.apply(true, survey));
        return lagging.isEmpty()
                ? Optional.empty()
                : Optional.of(files() + " to arrive on " + Hostlist.fold(lagging) + ".");
    }
}
