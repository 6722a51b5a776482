package gresdeck.model.change.config;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What it takes to bring one difference live on a version of Slurm. It follows Slurm's manuals, and the lab.
 *
 * @param isKnown whether Gresdeck knows what the setting does to jobs
 */
record Need(Drain drain, Restart restart, boolean isKnown) {
    enum Drain {
        NONE,
        GPU_JOBS,
        NODES,
        CLUSTER
    }

    /** BY_HAND is for what cuts the daemons off from each other or from their saved state. That cannot be rolled back. */
    enum Restart {
        NONE,
        CONTROLLER,
        NODES,
        ALL,
        BY_HAND
    }

    private static final Pattern BY_HAND = keys(
            "ClusterName StateSaveLocation Slurmd?User SlurmctldHost SlurmctldAddr (Control|Backup)(Machine|Controller|Addr) Slurm(ctl)?d(Port|PidFile) SlurmdSpoolDir AuthType AuthInfo CredType CryptoType TLSType PluginDir AccountingStorageType");

    /** Running steps were set up by the old plugin, or their saved state is in its form. */
    private static final Pattern NO_RUNNING_JOB = keys(
            "SelectType SelectTypeParameters SwitchType ProctrackType TaskPlugin JobAcctGatherType JobContainerType NamespaceType PrologFlags AccountingStorageEnforce CgroupPlugin CgroupMountpoint IgnoreSystemd\\w*");

    private static final Pattern OF_CONTROLLER = keys(
            "AccountingStorageTRES PriorityType SchedulerType PreemptType JobSubmitPlugins MaxJobCount (Prolog|Epilog)Slurmctld");
    private static final Pattern OF_ALL_DAEMONS =
            keys("GresTypes TopologyPlugin MaxNodeCount Constrain\\w+ (Allowed|Max|Min)(RAM|Swap)\\w+");

    private static final Pattern BY_RECONFIGURE = keys(
            "Priority(Weight\\w+|Flags|MaxAge|DecayHalfLife|CalcPeriod|FavorSmall) FairShareDampeningFactor Scheduler(Parameters|TimeSlice) \\w*Debug DebugFlags LogTimeFormat Def(Mem|CPU)Per\\w+ MaxMemPer\\w+ MaxArraySize MaxStepCount MaxTasksPerNode KillWait KillOnBadExit MinJobAge Mail(Prog|Domain) EnforcePartLimits HealthCheck\\w+ JobRequeue RequeueExit\\w* CompleteWait MpiDefault PrivateData RebootProgram Resume(Rate|Timeout) ReturnToService MessageTimeout Slurm(ctl)?dTimeout UnkillableStep\\w+ (Task|Srun|Resv)?(Prolog|Epilog) PrologEpilogTimeout Propagate\\w+ ReconfigFlags WaitTime DisableRootJobs JobAcctGatherFrequency DependencyParameters Preempt(Mode|ExemptTime) OverTimeLimit SuspendExc\\w+");

    private static final Pattern NODE_BY_RECONFIGURE = keys("Features Weight TRESWeights CpuBind");

    private static Pattern keys(String words) {
        return Pattern.compile(words.replace(' ', '|'), Pattern.CASE_INSENSITIVE);
    }

    static Need of(Difference difference, SlurmVersion version, RunningConfig config) {
        Need need = switch (difference.subject()) {
            case NODE -> ofNode(difference);
            case PARTITION ->
                new Need(Drain.NONE, isKept(difference, config) ? Restart.CONTROLLER : Restart.NONE, true);
            case TOPOLOGY -> new Need(Drain.NONE, Restart.NONE, true);
            case SETTING -> ofSetting(difference.key());
            case FILE -> new Need(Drain.NONE, Restart.ALL, false);
        };
        // From 23.11 a reconfigure starts the daemons anew, but up to 24.05 they keep their list of nodes.
        boolean reconfigureServes = difference.is(Subject.NODE, "")
                ? version.atLeast(24, 11)
                : version.atLeast(23, 11) && difference.subject() != Subject.PARTITION;
        return reconfigureServes && need.restart != Restart.BY_HAND
                ? new Need(need.drain, Restart.NONE, need.isKnown)
                : need;
    }

    private static boolean isKept(Difference difference, RunningConfig config) {
        return !difference.key().isEmpty()
                && (config.lists("ReconfigFlags", "KeepPartInfo")
                        || (difference.is(Subject.PARTITION, "State")
                                && config.lists("ReconfigFlags", "KeepPartState")));
    }

    private static Need ofNode(Difference difference) {
        if (difference.key().isEmpty()) {
            return new Need(difference.removes(Subject.NODE) ? Drain.NODES : Drain.NONE, Restart.ALL, true);
        }
        if (NODE_BY_RECONFIGURE.matcher(difference.key()).matches()
                || (difference.is(Subject.NODE, "State")
                        && (difference.before() + difference.after()).matches("DRAIN|FAIL"))) {
            return new Need(Drain.NONE, Restart.NONE, true);
        }
        if (difference.is(Subject.NODE, Difference.GRES_LINES)
                || (difference.is(Subject.NODE, "Gres")
                        && otherGres(difference.before()).equals(otherGres(difference.after())))) {
            return new Need(Drain.GPU_JOBS, Restart.NODES, true);
        }
        // Every slurmd forwards messages, and so must know the new address.
        return new Need(
                Drain.NODES,
                difference.is(Subject.NODE, "NodeAddr", "NodeHostname", "BcastAddr", "Port")
                        ? Restart.ALL
                        : Restart.NODES,
                true);
    }

    private static List<GresItem> otherGres(String list) {
        return GresText.parse(list).stream()
                .filter(item -> !item.isGpu() && !item.isShared())
                .toList();
    }

    private static Need ofSetting(String key) {
        if (BY_HAND.matcher(key).matches()) {
            return new Need(Drain.NONE, Restart.BY_HAND, true);
        }
        if (BY_RECONFIGURE.matcher(key).matches()) {
            return new Need(Drain.NONE, Restart.NONE, true);
        }
        if (OF_CONTROLLER.matcher(key).matches()) {
            return new Need(Drain.NONE, Restart.CONTROLLER, true);
        }
        boolean needsNoJob = NO_RUNNING_JOB.matcher(key).matches();
        return new Need(
                needsNoJob ? Drain.CLUSTER : Drain.NONE,
                Restart.ALL,
                needsNoJob || OF_ALL_DAEMONS.matcher(key).matches());
    }

    /** Such as "Drain until no GPU is held, restart slurmctld and their slurmd". */
    String describe() {
        String first = switch (drain) {
            case NONE -> "";
            case GPU_JOBS -> "a drain until no GPU is held";
            case NODES -> "a drain until no job is left";
            case CLUSTER -> "a drain of all nodes";
        };
        String then = switch (restart) {
            case NONE -> "a reconfigure";
            case CONTROLLER -> "a restart of slurmctld";
            case NODES -> "a restart of slurmctld and their slurmd";
            case ALL -> "a restart of slurmctld and every slurmd";
            case BY_HAND -> "a stop of all daemons, by hand";
        };
        return String.join(", then ", Words.nonEmpty(first, then));
    }
}
