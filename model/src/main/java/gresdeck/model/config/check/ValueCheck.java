package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The values that Slurm cannot take. Lists that grow with every version, such as flags, are left alone. */
final class ValueCheck {
    private record Form(String rule, String name, Pattern pattern, String fix) {
        Form(String rule, String name, String pattern, String fix) {
            this(rule, name, Pattern.compile(pattern, Pattern.CASE_INSENSITIVE), fix);
        }
    }

    private record Keys(String lineKind, Form form, Set<String> lowerNames) {
        Keys(String lineKind, Form form, String names) {
            this(lineKind, form, Set.of(Words.lower(names).split(" ")));
        }
    }

    private static final String YES_OR_NO = "yes|up|true|1|no|down|false|0";
    private static final Form NUMBER = new Form(
            "not-a-number",
            "a plain number",
            "\\d+k?|0x\\p{XDigit}+|UNLIMITED|INFINITE",
            "Write digits only; memory is in MiB.");
    private static final Form SMALL_NUMBER = new Form(
            "not-a-number",
            "a number below 65536",
            "0*(\\d{1,4}|[1-5]\\d{4}|6[0-5]\\d{3})|UNLIMITED|INFINITE",
            "Write a smaller one, in digits.");
    private static final Form PERCENT = new Form(
            "not-a-number",
            "a plain number",
            "[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?|UNLIMITED|INFINITE",
            "Write it without a unit or a percent sign.");
    private static final Form TIME = new Form(
            "not-a-time",
            "a time",
            "infinite|unlimited|-1|(\\d+-)?\\d+(:\\d+){0,2}",
            "Write it like 90, 1:30:00 or 2-0.");
    private static final Form SWITCH = choice(YES_OR_NO, "YES or NO");
    private static final List<Keys> KEYS = List.of(
            new Keys(
                    "node",
                    NUMBER,
                    "CPUs Procs Boards Sockets SocketsPerBoard CoresPerSocket ThreadsPerCore RealMemory"
                            + " MemSpecLimit TmpDisk Weight"),
            new Keys(
                    "node",
                    choice(
                            "(CLOUD|DRAIN|FAIL).*|DOWN|FUTURE|UNKNOWN|IDLE|ALLOCATED|MIXED|EXTERNAL",
                            "UNKNOWN, CLOUD, FUTURE, DOWN, DRAIN or FAIL"),
                    "State"),
            new Keys(
                    "partition",
                    NUMBER,
                    "DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode"
                            + " MaxCPUsPerNode MaxNodes MinNodes GraceTime"),
            new Keys("partition", SMALL_NUMBER, "Priority PriorityTier PriorityJobFactor"),
            new Keys("partition", TIME, "MaxTime DefaultTime"),
            new Keys("partition", SWITCH, "Default DisableRootJobs ExclusiveUser Hidden LLN ReqResv RootOnly"),
            new Keys("partition", choice("(UP|DOWN|DRAIN|INACTIVE).*", "UP, DOWN, DRAIN or INACTIVE"), "State"),
            new Keys(
                    "partition",
                    choice("NO|EXCLUSIVE|(YES|FORCE)(:.*)?", "NO, YES, FORCE or EXCLUSIVE"),
                    "OverSubscribe Shared"),
            new Keys(
                    "cgroup",
                    SWITCH,
                    "ConstrainCores ConstrainDevices ConstrainKmemSpace ConstrainRAMSpace"
                            + " ConstrainSwapSpace EnableControllers IgnoreSystemd IgnoreSystemdOnFailure"
                            + " SignalChildrenProcesses"),
            new Keys("cgroup", NUMBER, "MemorySwappiness MinKmemSpace MinRAMSpace SystemdTimeout"),
            new Keys(
                    "cgroup",
                    PERCENT,
                    "AllowedKmemSpace AllowedRAMSpace AllowedSwapSpace MaxKmemPercent MaxRAMPercent MaxSwapPercent"),
            new Keys("switch", NUMBER, "LinkSpeed"),
            new Keys("top", SWITCH, "DisableRootJobs TrackWCKey UsePAM"),
            new Keys("top", choice("any|all|" + YES_OR_NO, "ALL, ANY or NO"), "EnforcePartLimits"),
            new Keys(
                    "top",
                    choice("quiet|fatal|error|info|verbose|debug[2-5]?|\\d+", "error, info, verbose or debug"),
                    "SlurmctldDebug SlurmdDebug"));

    private ValueCheck() {}

    private static Form choice(String pattern, String usual) {
        return new Form("bad-value", "a value that Slurm knows", pattern, "Write " + usual + ".");
    }

    private static Optional<Form> formOf(String lineKind, String key, SlurmVersion version) {
        if (lineKind.equals("top") && SlurmKeys.takes("number", key, version)) {
            return Optional.of(NUMBER);
        }
        String lower = Words.lower(key);
        return KEYS.stream()
                .filter(keys ->
                        keys.lineKind().equals(lineKind) && keys.lowerNames().contains(lower))
                .map(Keys::form)
                .findFirst();
    }

    /** The place is the kind of line, as {@link SlurmKeys} names them. */
    static void check(
            ConfigLine line, String lineKind, ConfigLine.Setting setting, SlurmVersion version, Findings found) {
        formOf(lineKind, setting.key(), version)
                .filter(form -> !form.pattern().matcher(setting.value()).matches())
                .ifPresent(form -> found.error(
                        line,
                        form.rule(),
                        setting.key() + " is " + Words.quoted(setting.value()) + ", which is not " + form.name() + "."
                                + Findings.EXITS,
                        form.fix()));
    }
}
