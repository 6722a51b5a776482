package gresdeck.model.change.config;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.GresText;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.config.edit.JobScripts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The steps of a rollout that test, write and compare the files on each host. */
final class RolloutFiles {
    private static final List<String> ON_NODES =
            List.of("Prolog", "Epilog", "TaskProlog", "TaskEpilog", "HealthCheckProgram");
    private static final List<String> ON_CONTROLLER = List.of("PrologSlurmctld", "EpilogSlurmctld");

    private record Target(String path, FileChange change) {}

    private final Draft draft;
    private final Deployment now;
    private final Map<List<FileChange>, List<Deployment.Host>> changes;

    RolloutFiles(Draft draft) {
        this.draft = draft;
        now = draft.before();
        changes = draft.changes();
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** slurmd tries the files on each of these nodes. */
    List<Step> trials(List<String> nodes) {
        Function<String, ConfigSet> before = now.filesByNode();
        Function<String, ConfigSet> after = draft.after().filesByNode();
        String controller = now.hosts().get(0).name();
        List<Step> checks = new ArrayList<>();
        nodes.stream()
                .collect(groupingBy(
                        node -> List.of(before.apply(node), after.apply(node)), LinkedHashMap::new, toList()))
                .forEach((pair, alike) -> {
                    boolean isOwn = pair.get(0) != now.main()
                            && pair.get(1) != draft.after().main()
                            && draft.before().main().nodes().containsKey(alike.get(0));
                    checks.add(new ConfigChecks.TrySlurmd(
                            alike,
                            isOwn ? alike.get(0) : controller,
                            FileChange.between(isOwn ? pair.get(0) : now.main(), pair.get(1))));
                });
        checks.add(new ConfigChecks.TrySlurmctld(
                controller, FileChange.between(now.main(), draft.after().main())));
        return checks;
    }

    /** New nodes are checked for every program, and the others for those that the change brings in. */
    List<Step> programChecks(RolloutScope scope, List<String> nodes) {
        List<Step> checks = new ArrayList<>();
        BiConsumer<List<String>, List<String>> check = (hosts, programs) -> {
            if (!hosts.isEmpty() && !programs.isEmpty()) {
                checks.add(new ConfigChecks.RequirePrograms(hosts, programs));
            }
        };
        Predicate<String> isChanged =
                key -> scope.differences.stream().anyMatch(one -> one.is(Difference.Subject.SETTING, key));
        check.accept(nodes, programs(ON_NODES.stream().filter(isChanged)));
        check.accept(now.controllers(), programs(ON_CONTROLLER.stream().filter(isChanged)));
        check.accept(scope.joining, programs(ON_NODES.stream()));
        if (JobScripts.areIn(draft.after().main())) {
            Set<String> sharing = Set.copyOf(scope.nodes(
                    one -> one.is(Difference.Subject.NODE, "Gres") && hasMps(one.after()) && !hasMps(one.before())));
            check.accept(nodes.stream().filter(sharing::contains).toList(), List.of("nvidia-cuda-mps-control"));
        }
        return checks;
    }

    private static boolean hasMps(String gres) {
        return GresText.parse(gres).stream().anyMatch(item -> item.name().equals("mps"));
    }

    private List<String> programs(Stream<String> keys) {
        return keys.flatMap(
                        key -> draft.after().main().linesSetting(key).stream().map(line -> line.get(key)))
                .filter(path -> path.startsWith("/")
                        && ConfigSet.SCRIPTS.values().stream().noneMatch(path::endsWith))
                .distinct()
                .toList();
    }

    List<ConfigChecks.RequireWritable> writeTests() {
        return targets(true).entrySet().stream()
                .map(write -> new ConfigChecks.RequireWritable(
                        write.getValue(), write.getKey().path()))
                .toList();
    }

    /** Each changed file with the hosts that it is written on, or with those that only see it through a shared folder. */
    private Map<Target, List<String>> targets(boolean written) {
        Map<Target, List<String>> targets = new LinkedHashMap<>();
        changes.forEach((own, hosts) -> {
            for (FileChange change : own) {
                hosts.stream()
                        .filter(host -> host.keeps(change.name())
                                ? host.writerOf(change.name()).equals(host.name()) == written
                                : !written && isNotSent(change))
                        .collect(groupingBy(
                                host -> host.files().path(change.name()),
                                LinkedHashMap::new,
                                mapping(Deployment.Host::name, toList())))
                        .forEach((path, names) -> targets.computeIfAbsent(
                                        new Target(path, change), key -> new ArrayList<>())
                                .addAll(names));
            }
        });
        return targets;
    }

    /** slurmctld sends no include that is named by a path, so a configless node needs it from a shared folder. */
    private boolean isNotSent(FileChange change) {
        return !change.after().equals(ConfigFile.ABSENT)
                && draft.after().main().includeLines().stream()
                        .flatMap(line -> line.included().stream())
                        .anyMatch(path -> path.startsWith("/")
                                && path.equals(draft.after().main().path(change.name())));
    }

    List<ConfigChecks.RequireUnchanged> unchanged() {
        Map<ConfigChecks.RequireUnchanged, List<String>> alike = new LinkedHashMap<>();
        Map<ConfigSet, Map<String, String>> hashes = new HashMap<>();
        List<String> removed = changes.keySet().stream()
                .flatMap(List::stream)
                .filter(change -> change.after().equals(ConfigFile.ABSENT))
                .map(FileChange::name)
                .toList();
        for (Deployment.Host host : draft.after().hosts()) {
            if (!host.stamps().isEmpty() && !host.writers().containsKey(".")) {
                Map<String, String> fingerprints = new TreeMap<>();
                host.stamps().forEach((name, stamp) -> fingerprints.put(name, stamp.fingerprint()));
                ConfigSet.USUAL.forEach(fingerprints::remove);
                fingerprints.keySet().removeAll(removed);
                fingerprints.putAll(hashes.computeIfAbsent(host.files(), RolloutFiles::hashesOf));
                alike.computeIfAbsent(
                                new ConfigChecks.RequireUnchanged(
                                        List.of(), host.files().folder(), fingerprints),
                                key -> new ArrayList<>())
                        .add(host.name());
            }
        }
        return alike.entrySet().stream()
                .map(group -> new ConfigChecks.RequireUnchanged(
                        group.getValue(),
                        group.getKey().folder(),
                        group.getKey().fingerprints()))
                .toList();
    }

    private static Map<String, String> hashesOf(ConfigSet files) {
        return files.files().stream()
                .filter(file -> !ConfigSet.SCRIPTS.containsValue(file.name()))
                .collect(toMap(ConfigFile::name, ConfigFile::hash));
    }

    void write(PlanBuilder plan) {
        Map<Target, List<String>> writers = targets(true);
        if (writers.keySet().stream().map(Target::path).distinct().count() < writers.size()) {
            plan.effect("The hosts' copies differ, so each is edited as it stands.");
        }
        writers.forEach((target, hosts) -> {
            if (target.change().hasPassword()) {
                throw new BadInputException(
                        target.path() + " on " + Hostlist.fold(hosts)
                                + " would get or lose a line with a password, which the journal must not hold. Put that line there yourself first.");
            }
        });
        plan.stage(
                "Write",
                writers.entrySet().stream()
                        .map(write -> new WriteFile(
                                write.getValue(),
                                write.getKey().path(),
                                write.getKey().change(),
                                false))
                        .toList());
        plan.stage(
                "See the files arrive",
                targets(false).entrySet().stream()
                        .map(share -> new ConfigChecks.ConfirmFile(
                                share.getValue(),
                                share.getKey().path(),
                                share.getKey().change().before(),
                                share.getKey().change().after(),
                                false))
                        .toList());
    }
}
