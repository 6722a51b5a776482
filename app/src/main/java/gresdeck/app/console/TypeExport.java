package gresdeck.app.console;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.policy.TypeRequirement;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Exports the files that make jobs name a GPU type. Never overwrites the site's own script. */
public final class TypeExport {
    private final TypeRequirement requirement;
    private final boolean siteHasScript;
    private final String slurmFolder;

    TypeExport(Session session, Cluster cluster, List<String> partitions) {
        Optional<ConfigSet> files =
                session.doctor().readConfig(cluster, false).files().map(Deployment::main);
        RunningConfig settings = files.map(found ->
                        ConfiguredCluster.completed(cluster.context(), found).config())
                .orElse(cluster.config());
        requirement = new TypeRequirement(cluster, settings, partitions);
        slurmFolder =
                files.map(ConfigSet::folder).filter(folder -> !folder.isEmpty()).orElse("/etc/slurm");
        Optional<ConfigFile> there = session.config().submitScript(slurmFolder);
        siteHasScript = there.map(file -> !TypeRequirement.isUntouched(file.text()))
                .orElse(settings.get("JobSubmitPlugins").contains("lua"));
    }

    public TypeRequirement requirement() {
        return requirement;
    }

    /** Returns the installation instructions. */
    public List<String> writeTo(Path folder) {
        Predicate<String> isForeign = name -> Files.exists(folder.resolve(name))
                && !TypeRequirement.isUntouched(PastedText.clean(UserFiles.readText(folder.resolve(name))));
        boolean beside = siteHasScript || isForeign.test(TypeRequirement.SCRIPT);
        String name = beside ? TypeRequirement.ADD_ON : TypeRequirement.SCRIPT;
        if (isForeign.test(name)) {
            throw new BadInputException(
                    folder.resolve(name) + " has been edited, and is left as it is. Name another folder.");
        }
        UserFiles.export(
                folder,
                Map.of(
                        name,
                        requirement.script(),
                        "job-submit.conf.snippet",
                        requirement.settings(),
                        "type-limits.txt",
                        requirement.limits()));
        return Stream.concat(
                        requirement.warnings().stream().map(warning -> "Warning: " + warning),
                        Stream.of(
                                "Put " + folder.resolve(name) + " into " + slurmFolder + " on the controller.",
                                beside
                                        ? "The site's own " + TypeRequirement.SCRIPT
                                                + " is left as it is. Add this at its end, but above a final"
                                                + " 'return' line, after which Lua takes nothing and slurmctld"
                                                + " would not start: dofile(\""
                                                + slurmFolder + "/" + name + "\")"
                                        : "",
                                "Add the lines of job-submit.conf.snippet to slurm.conf, then restart slurmctld.",
                                "type-limits.txt has the commands for a limit on each type."))
                .filter(step -> !step.isEmpty())
                .toList();
    }
}
