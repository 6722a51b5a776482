package gresdeck.model.place;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import gresdeck.model.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Reads an sbatch, srun or salloc line, or a script with #SBATCH lines, into options by their long names. */
public final class SubmitOptions {
    /** A name ending in = takes a value, and one ending in ? may. A letter before a colon is its short form. */
    private static final String MODELLED =
            "gres= G:gpus= gpus-per-node= gpus-per-task= gpus-per-socket= N:nodes= n:ntasks="
                    + " ntasks-per-node= tasks-per-node= sockets-per-node= c:cpus-per-task= cpus-per-gpu= mem="
                    + " mem-per-cpu= mem-per-gpu= C:constraint= p:partition= w:nodelist= x:exclude= exclusive?"
                    + " reservation= t:time= gres-flags= mincpus= A:account= q:qos= uid= b:begin= d:dependency="
                    + " H:hold L:licenses= switches= threads-per-core= cores-per-socket= B:extra-node-info= tmp="
                    + " prefer= time-min= nice? priority= use-min-nodes a:array= s:oversubscribe contiguous"
                    + " spread-job I:immediate? segment= ntasks-per-core= m:distribution=";

    private static final String NOT_MODELLED = "M:clusters= O:overcommit hint= ntasks-per-socket= ntasks-per-gpu="
            + " S:core-spec= thread-spec= F:nodefile= deadline= tres-per-task="
            + " consolidate-segments spread-segments cluster-constraint= bb= bbf= extra= mcs-label= reboot"
            + " batch= jobid= network= resv-ports?";

    private static final String NO_EFFECT_ON_PLACEMENT =
            "J:job-name= o:output= e:error= i:input= D:chdir= wrap= comment= mail-type= mail-user= export="
                    + " export-file= get-user-env? open-mode= parsable requeue no-requeue signal= Q:quiet v:verbose"
                    + " W:wait wait-all-nodes= wckey= gid= k:no-kill? kill-on-invalid-dep= test-only profile="
                    + " propagate? acctg-freq= cpu-freq= gpu-freq= cpu-bind= gpu-bind= mem-bind= tres-bind="
                    + " accel-bind= container= container-id= ignore-pbs pty? x11? u:unbuffered l:label mpi="
                    + " K:kill-on-bad-exit? E:preserve-env multi-prog prolog= epilog= task-prolog= task-epilog="
                    + " no-shell bell no-bell overlap exact bcast? delay-boot= stepmgr oom-kill-step?";

    /** The options of the pyxis plugin, which runs jobs in containers. */
    private static final Pattern CONTAINER_OPTION = Pattern.compile("(no-)?container-[a-z-]+");
    /** Stands among the options for a word in an #SBATCH line that is no option. */
    static final String STRAY_WORD = "stray word";
    /** Stands among the options for one that Slurm lacks, and that a SPANK plugin may add. */
    static final String PLUGIN_OPTION = "plugin option";

    static final String HETEROGENEOUS = "heterogeneous job";

    /** Stands among the options for the script that an sbatch line names. */
    public static final String SCRIPT = "batch script";

    private record Option(String name, char arity) {}

    private static final Map<String, Option> BY_NAME = new TreeMap<>();
    private static final Map<Character, Option> BY_LETTER = new HashMap<>();
    private static final Set<String> UNMODELLED = register(NOT_MODELLED);
    private static final Set<String> IGNORED = register(NO_EFFECT_ON_PLACEMENT);
    private static final Pattern WORD = Pattern.compile("(?:[^\\s\"'\\\\]|\\\\.|\"[^\"]*+\"?|'[^']*+'?)++");
    /** In an #SBATCH line, a # outside quotes starts a comment even in the middle of a word. */
    private static final Pattern UNTIL_COMMENT = Pattern.compile("(?:[^#\"'\\\\]|\\\\.|\"[^\"]*+\"?|'[^']*+'?)*+");

    private static final Pattern LAUNCHER = Pattern.compile("(.*/)?(sbatch|srun|salloc)");

    /** A line such as "alice@head:~$ cat job.sh" above a pasted script. */
    private static final Pattern PROMPT =
            Pattern.compile("|(?!#[!S]).{0,200}[$#>%] +(cat|less|more|type|head|Get-Content) .*");

    static {
        register(MODELLED);
    }

    private SubmitOptions() {}

    private static Set<String> register(String table) {
        Set<String> names = new HashSet<>();
        for (String entry : table.split(" ")) {
            Option option = new Option(entry.replaceAll("^.:|[=?]$", ""), entry.charAt(entry.length() - 1));
            BY_NAME.put(option.name(), option);
            if (entry.charAt(1) == ':') {
                BY_LETTER.put(entry.charAt(0), option);
            }
            names.add(option.name());
        }
        return names;
    }

    static boolean isUnmodelled(String name) {
        return UNMODELLED.contains(name);
    }

    /** Text as it is typed or pasted. A word processor's dashes and quotes are taken for plain ones. */
    public static Map<String, String> parse(String pasted) {
        String text = PastedText.clean(pasted)
                .replaceAll("(?<=^|\\s)[–—]", "--")
                .replaceAll("[“”]", "\"")
                .replace("\\\n", " ");
        if (!text.contains("#SBATCH") && !text.strip().startsWith("#!")) {
            return parse(words(text));
        }
        // As in sbatch, the first command ends the directives.
        List<String> directives = text.lines()
                .map(String::strip)
                .dropWhile(line -> PROMPT.matcher(line).matches())
                .takeWhile(line -> line.isEmpty() || line.startsWith("#"))
                .filter(line -> line.startsWith("#SBATCH"))
                .flatMap(line ->
                        words(UNTIL_COMMENT
                                        .matcher(line.substring(7))
                                        .results()
                                        .findFirst()
                                        .orElseThrow()
                                        .group())
                                .stream())
                .toList();
        Deque<String> rest = new ArrayDeque<>(directives);
        Map<String, String> options = readOptions(rest);
        if (!rest.isEmpty()) {
            options.put(rest.getFirst().matches("hetjob|packjob") ? HETEROGENEOUS : STRAY_WORD, rest.getFirst());
        }
        return options;
    }

    /** What {@link #parse} reads past in a script, though sbatch does not. It takes the text as it was saved. */
    public static List<String> cautions(String script) {
        List<String> lines = script.lines().filter(line -> !line.isBlank()).toList();
        List<String> directives = lines.stream()
                .filter(line -> line.strip().startsWith("#SBATCH"))
                .toList();
        if (directives.isEmpty()) {
            return List.of();
        }
        boolean someIndented = lines.stream().anyMatch(line -> line.startsWith("#"))
                && directives.stream().anyMatch(line -> !line.startsWith("#"));
        return Words.nonEmpty(
                someIndented ? "An indented #SBATCH line is counted here, but sbatch ignores it." : "",
                script.contains("\r\n") ? "The script has Windows line ends, which sbatch refuses." : "",
                directives.stream().anyMatch(line -> line.matches(".*([\u00a0\u202f]|\\s[–—]).*"))
                        ? "An #SBATCH line has a non-breaking space or a typographic dash, which sbatch refuses."
                        : "");
    }

    private static List<String> words(String line) {
        return WORD.matcher(line)
                .results()
                .map(MatchResult::group)
                .takeWhile(word -> !word.startsWith("#"))
                .map(word -> word.replaceAll("\\\\(.)|[\"']", "$1"))
                .toList();
    }

    /** The options end at the script or command, and of one given twice the last counts. */
    public static Map<String, String> parse(List<String> words) {
        Deque<String> rest = new ArrayDeque<>(words);
        if (words.stream().takeWhile(word -> !word.startsWith("-")).anyMatch(LAUNCHER.asMatchPredicate())) {
            while (!LAUNCHER.matcher(rest.remove()).matches()) {
                /* a prompt or sudo may stand before it */
            }
        } else if (!words.isEmpty() && !words.get(0).startsWith("-")) {
            throw new BadInputException(Words.quoted(words.get(0)) + " is not sbatch, srun, salloc or an option."
                    + Words.suggestion(words.get(0), List.of("sbatch", "srun", "salloc", "--gres", "--gpus")));
        }
        Map<String, String> options = readOptions(rest);
        if (!rest.isEmpty()
                && words.stream().noneMatch(word -> word.startsWith("--wrap"))
                && words.stream().anyMatch(word -> word.matches("(.*/)?sbatch"))) {
            options.put(SCRIPT, rest.getFirst());
        }
        if (rest.contains(":") || rest.contains("hetjob")) {
            options.put(HETEROGENEOUS, "");
        }
        return options;
    }

    private static Map<String, String> readOptions(Deque<String> rest) {
        Map<String, String> options = new LinkedHashMap<>();
        while (!rest.isEmpty()
                && rest.getFirst().matches("(?s)-.+")
                && !rest.getFirst().equals("--")) {
            read(rest, options);
        }
        options.keySet().removeAll(IGNORED);
        return options;
    }

    private static void read(Deque<String> rest, Map<String, String> options) {
        String word = rest.remove();
        boolean isLong = word.startsWith("--");
        String[] parts = isLong
                ? word.substring(2).split("=", 2)
                : word.length() > 2
                        ? new String[] {word.substring(1, 2), word.substring(2)}
                        : new String[] {word.substring(1)};
        Option option = isLong ? byPrefix(parts[0]) : BY_LETTER.get(word.charAt(1));
        if (option == null) {
            readForeign(word, rest, options);
            return;
        }
        if (option.arity() == '=' && parts.length == 1 && rest.isEmpty()) {
            throw new BadInputException("The option " + word + " needs a value.");
        }
        if (!isLong && parts.length > 1 && option.arity() != '=' && option.arity() != '?') {
            rest.addFirst("-" + parts[1]);
        }
        options.put(
                option.name().equals("tasks-per-node") ? "ntasks-per-node" : option.name(),
                parts.length > 1 ? parts[1] : option.arity() == '=' ? rest.remove() : "");
    }

    private static @Nullable Option byPrefix(String name) {
        List<Option> matches = BY_NAME.values().stream()
                .filter(option -> option.name().startsWith(name))
                .toList();
        return BY_NAME.getOrDefault(name, matches.size() == 1 ? matches.get(0) : null);
    }

    /** A word close to one of Slurm's options is taken for a typo. Any other may belong to a plugin. */
    private static void readForeign(String word, Deque<String> rest, Map<String, String> options) {
        String name = word.replaceAll("^-+|(?s)=.*", "");
        String nearest = Words.nearest(name, BY_NAME.keySet()).orElseThrow();
        boolean isContainerOption = CONTAINER_OPTION.matcher(name).matches();
        if (!isContainerOption
                && (!word.startsWith("--")
                        || nearest.startsWith(name)
                        || new LevenshteinDistance(2).apply(name, nearest) >= 0)) {
            throw new BadInputException(
                    "There is no option " + Words.quoted(word.split("=")[0]) + ". The nearest is --" + nearest + ".");
        }
        if (!isContainerOption) {
            options.putIfAbsent(PLUGIN_OPTION, "--" + name);
        }
        if (!word.contains("=") && name.matches("container-(image|mounts|workdir|name|save|env)")) {
            rest.poll();
        }
    }
}
