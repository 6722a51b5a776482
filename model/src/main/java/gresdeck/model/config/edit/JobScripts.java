package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.PrivateCopy;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The Prolog, Epilog and TaskProlog that let jobs choose a compute mode or MPS.
 *
 * @param multiUser whether daemons for {@code --gres=mps} jobs let different users run at once, without isolation
 */
public record JobScripts(String defaultFeature, String exclusiveFeature, String prohibitedFeature, boolean multiUser) {
    public static final JobScripts USUAL = new JobScripts("gpu_def", "gpu_ex_pro", "gpu_pro", false);

    private static final Pattern SITE_SCRIPT = Pattern.compile("(?m)^site_scripts='([^']*)'$");

    public JobScripts {
        List<String> names = List.of(defaultFeature, exclusiveFeature, prohibitedFeature);
        names.forEach(ConfigEdit.Features::requireName);
        if (Set.copyOf(names).size() < 3) {
            throw new BadInputException("The three features need different names.");
        }
    }

    public static boolean areIn(ConfigSet site) {
        return ConfigSet.SCRIPTS.entrySet().stream()
                .allMatch(script -> site.linesSetting(script.getKey()).stream()
                        .anyMatch(line -> line.get(script.getKey()).endsWith(script.getValue())));
    }

    public List<String> features() {
        return List.of(defaultFeature, exclusiveFeature, prohibitedFeature);
    }

    /** The scripts for a site with these files. Each first runs whatever the site has in its place. */
    public List<ConfigFile> files(ConfigSet site) {
        return ConfigSet.SCRIPTS.keySet().stream().map(key -> file(site, key)).toList();
    }

    /** The TaskProlog has no options, and works without the other two. */
    public ConfigFile file(ConfigSet site, String key) {
        return ConfigFile.of(requireNonNull(ConfigSet.SCRIPTS.get(key)), text(key, site));
    }

    private static String siteScripts(ConfigSet site, String key) {
        String ours = requireNonNull(ConfigSet.SCRIPTS.get(key));
        List<String> set =
                site.linesSetting(key).stream().map(line -> line.get(key)).toList();
        if (set.stream().anyMatch(path -> path.endsWith(ours))) {
            return site.file(ours)
                    .flatMap(file -> SITE_SCRIPT.matcher(file.text()).results().findFirst())
                    .map(match -> match.group(1))
                    .orElse("");
        }
        // Of several lines only the last is replaced, and Slurm goes on running the others.
        String last = set.isEmpty() ? "" : set.get(set.size() - 1);
        if (!last.matches("|/[\\w/.*?\\[\\]+-]+")) {
            throw new BadInputException("The site's " + key + ", " + Words.quoted(last)
                    + ", is not a plain full path, so it cannot be run from the new script.");
        }
        return last;
    }

    private String text(String key, ConfigSet site) {
        String body = resource(key.equals("TaskProlog") ? "task-prolog.sh" : Words.lower(key) + ".sh");
        String settings = """
    site_scripts='%s'
    state=/run/gresdeck/$SLURMD_NODENAME
    """.formatted(siteScripts(site, key))
                + (key.equals("TaskProlog")
                        ? VendorTable.inUse(site).setting()
                        : "slurm_programs='" + programFolder(site) + "'")
                + "\n"
                + (key.equals("Prolog")
                        ? """
    default_feature='%s'
    exclusive_feature='%s'
    prohibited_feature='%s'
    multi_user=%s
    """.formatted(defaultFeature, exclusiveFeature, prohibitedFeature, multiUser ? "yes" : "no")
                        : "");
        return body.replace("# SETTINGS\n", settings)
                .replace("# SHARED\n", resource("shared.sh").replaceFirst("# shellcheck.*\n", ""))
                .replace("# PRIVATE COPY\n", "\n" + PrivateCopy.FUNCTIONS)
                .replaceAll("(?m)^# shellcheck disable=SC2154.*\n", "");
    }

    /** The lines for slurm.conf, with the scripts in the given folder. */
    public static Map<String, String> settings(String folder) {
        if (!folder.matches("/[\\w/.+-]*")) {
            throw new BadInputException(Words.quoted(folder) + " is not a plain full path.");
        }
        Map<String, String> settings = new LinkedHashMap<>();
        ConfigSet.SCRIPTS.forEach((key, name) -> settings.put(key, folder.replaceFirst("/+$", "") + "/" + name));
        return settings;
    }

    private static String programFolder(ConfigSet site) {
        return site.programFolder().matches("/[\\w/.+@-]*") ? site.programFolder() : "";
    }

    private static String resource(String name) {
        return Resources.text(JobScripts.class, name);
    }
}
