package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The keys that Slurm's parser takes, found by offering it every candidate on 22.05, 24.11 and 26.05. */
final class SlurmKeys {
    /** Where the key stands ("number" for cluster-wide keys that need one), the first and last of those versions that took it, then the keys. */
    private static final String TABLE = """
            node 22.05 26.05 BcastAddr Boards CPUSpecList CPUs CoreSpecCount CoresPerSocket CpuBind Feature
            node 22.05 26.05 Features Gres MemSpecLimit NodeAddr NodeHostName Port Procs RealMemory Reason
            node 22.05 26.05 Sockets SocketsPerBoard State TRESWeights ThreadsPerCore TmpDisk Weight
            node 24.11 26.05 RestrictedCoresPerGPU
            node 26.05 26.05 GresConf Parameters SuspendTime Topology
            partition 22.05 26.05 AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind DefCPUPerGPU
            partition 22.05 26.05 DefMemPerCPU DefMemPerGPU DefMemPerNode Default DefaultTime DenyAccounts DenyQos
            partition 22.05 26.05 DisableRootJobs ExclusiveUser GraceTime Hidden LLN MaxCPUsPerNode MaxMemPerCPU
            partition 22.05 26.05 MaxMemPerNode MaxNodes MaxTime MinNodes Nodes OverSubscribe OverTimeLimit
            partition 22.05 26.05 PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv ResumeTimeout
            partition 22.05 26.05 RootOnly SelectTypeParameters Shared State SuspendTime SuspendTimeout
            partition 22.05 26.05 TRESBillingWeights
            partition 24.11 26.05 ExclusiveTopo MaxCPUsPerSocket PowerDownOnIdle
            partition 26.05 26.05 Exclusive Topology
            nodeset 22.05 26.05 Feature Nodes
            downnodes 22.05 26.05 Reason State
            top 22.05 22.05 SchedulerAuth SlurmctldPlugstack
            top 22.05 24.11 AccountingStorageLoc
            top 22.05 26.05 AccountingStorageBackupHost AccountingStorageEnforce AccountingStorageExternalHost
            top 22.05 26.05 AccountingStorageHost AccountingStorageParameters AccountingStoragePass
            top 22.05 26.05 AccountingStoragePort AccountingStorageTRES AccountingStorageType
            top 22.05 26.05 AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment
            top 22.05 26.05 AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType
            top 22.05 26.05 AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType
            top 22.05 26.05 AllowSpecResourcesUsage AuthAltParameters AuthAltTypes AuthInfo AuthType BackupAddr
            top 22.05 26.05 BackupController BatchStartTimeout BcastExclude BcastParameters
            top 22.05 26.05 BurstBufferParameters BurstBufferType CliFilterPlugins ClusterName
            top 22.05 26.05 CommunicationParameters CompleteWait ControlAddr ControlMachine CoreSpecPlugin
            top 22.05 26.05 CpuFreqDef CpuFreqGovernors CredType CryptoType DebugFlags DefCPUPerGPU DefMemPerCPU
            top 22.05 26.05 DefMemPerGPU DefMemPerNode DependencyParameters DisableRootJobs DownNodes EioTimeout
            top 22.05 26.05 EnforcePartLimits Epilog EpilogMsgTime EpilogSlurmctld ExtSensorsFreq ExtSensorsType
            top 22.05 26.05 FairShareDampeningFactor FastSchedule FederationParameters FirstJobId GetEnvTimeout
            top 22.05 26.05 GpuFreqDef GresTypes GroupUpdateForce GroupUpdateTime HealthCheckInterval
            top 22.05 26.05 HealthCheckNodeState HealthCheckProgram InactiveLimit InteractiveStepOptions
            top 22.05 26.05 JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCompHost JobCompLoc
            top 22.05 26.05 JobCompParams JobCompPass JobCompPort JobCompType JobCompUser JobContainerType
            top 22.05 26.05 JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend JobRequeue
            top 22.05 26.05 JobSubmitPlugins KeepAliveTime KillOnBadExit KillWait LaunchParameters LaunchType
            top 22.05 26.05 Licenses LogTimeFormat MCSParameters MCSPlugin MailDomain MailProg MaxArraySize
            top 22.05 26.05 MaxDBDMsgs MaxJobCount MaxJobId MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxStepCount
            top 22.05 26.05 MaxTasksPerNode MessageTimeout MinJobAge MpiDefault MpiParams NodeFeaturesPlugins
            top 22.05 26.05 NodeName NodeSet OverTimeLimit PartitionName PlugStackConfig PluginDir
            top 22.05 26.05 PowerParameters PowerPlugin PrEpParameters PrEpPlugins PreemptExemptTime PreemptMode
            top 22.05 26.05 PreemptType PriorityCalcPeriod PriorityDecayHalfLife PriorityFavorSmall
            top 22.05 26.05 PriorityFlags PriorityMaxAge PriorityParameters PrioritySiteFactorParameters
            top 22.05 26.05 PrioritySiteFactorPlugin PriorityType PriorityUsageResetPeriod PriorityWeightAge
            top 22.05 26.05 PriorityWeightAssoc PriorityWeightFairShare PriorityWeightJobSize
            top 22.05 26.05 PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES PrivateData
            top 22.05 26.05 ProcTrackType Prolog PrologEpilogTimeout PrologFlags PrologSlurmctld
            top 22.05 26.05 PropagatePrioProcess PropagateResourceLimits PropagateResourceLimitsExcept
            top 22.05 26.05 RebootProgram ReconfigFlags RequeueExit RequeueExitHold ResumeFailProgram
            top 22.05 26.05 ResumeProgram ResumeRate ResumeTimeout ResvEpilog ResvOverRun ResvProlog
            top 22.05 26.05 ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters
            top 22.05 26.05 SchedulerParameters SchedulerTimeSlice SchedulerType ScronParameters SelectType
            top 22.05 26.05 SelectTypeParameters SlurmSchedLogFile SlurmSchedLogLevel SlurmUser SlurmctldAddr
            top 22.05 26.05 SlurmctldDebug SlurmctldHost SlurmctldLogFile SlurmctldParameters SlurmctldPidFile
            top 22.05 26.05 SlurmctldPort SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug
            top 22.05 26.05 SlurmctldTimeout SlurmdDebug SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdPort
            top 22.05 26.05 SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser SrunEpilog SrunPortRange
            top 22.05 26.05 SrunProlog StateSaveLocation SuspendExcNodes SuspendExcParts SuspendProgram
            top 22.05 26.05 SuspendRate SuspendTime SuspendTimeout SwitchParameters SwitchType TCPTimeout
            top 22.05 26.05 TaskEpilog TaskPlugin TaskPluginParam TaskProlog TmpFS TopologyParam TopologyPlugin
            top 22.05 26.05 TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout UsePAM VSizeFactor
            top 22.05 26.05 WaitTime X11Parameters
            top 24.11 26.05 CertmgrParameters CertmgrType DataParserParameters HashPlugin MaxBatchRequeue
            top 24.11 26.05 PreemptParameters SuspendExcStates TLSParameters TLSType
            top 26.05 26.05 CertgenParameters CertgenType CliFilterParameters EpilogTimeout HealthCheckTimeout
            top 26.05 26.05 HttpParserType JobCompPassScript LicenseParameters MetricsAuthUsers
            top 26.05 26.05 MetricsParameters MetricsType NamespaceType PowerAction PrologTimeout
            top 26.05 26.05 SlurmctldHttpAuthParameters SlurmdHttpAuthParameters UrlParserType
            top 22.05 24.11 FrontendName
            number 22.05 26.05 AccountingStoragePort AcctGatherNodeFreq BatchStartTimeout CompleteWait
            number 22.05 26.05 DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode EioTimeout EpilogMsgTime
            number 22.05 26.05 FairShareDampeningFactor FastSchedule FirstJobId GroupUpdateForce
            number 22.05 26.05 GroupUpdateTime HealthCheckInterval InactiveLimit JobCompPort JobFileAppend
            number 22.05 26.05 JobRequeue KeepAliveTime KillOnBadExit KillWait MaxArraySize MaxDBDMsgs
            number 22.05 26.05 MaxJobCount MaxJobId MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxStepCount
            number 22.05 26.05 MaxTasksPerNode MessageTimeout MinJobAge OverTimeLimit PriorityWeightAge
            number 22.05 26.05 PriorityWeightAssoc PriorityWeightFairShare PriorityWeightJobSize
            number 22.05 26.05 PriorityWeightPartition PriorityWeightQOS PrologEpilogTimeout
            number 22.05 26.05 PropagatePrioProcess ResumeRate ResumeTimeout ResvOverRun ReturnToService
            number 22.05 26.05 SchedulerTimeSlice SlurmSchedLogLevel SlurmctldTimeout SlurmdPort SlurmdTimeout
            number 22.05 26.05 SuspendRate SuspendTimeout TCPTimeout TreeWidth UnkillableStepTimeout
            number 22.05 26.05 VSizeFactor WaitTime MaxBatchRequeue EpilogTimeout HealthCheckTimeout
            number 22.05 26.05 PrologTimeout
            cgroup 22.05 22.05 AllowedKmemSpace ConstrainKmemSpace MaxKmemPercent MinKmemSpace
            cgroup 22.05 26.05 AllowedDevicesFile AllowedRAMSpace AllowedSwapSpace CgroupAutomount CgroupMountpoint
            cgroup 22.05 26.05 CgroupPlugin ConstrainCores ConstrainDevices ConstrainRAMSpace ConstrainSwapSpace
            cgroup 22.05 26.05 IgnoreSystemd IgnoreSystemdOnFailure MaxRAMPercent MaxSwapPercent MemorySwappiness
            cgroup 22.05 26.05 MinRAMSpace
            cgroup 24.11 26.05 EnableControllers SignalChildrenProcesses SystemdTimeout
            cgroup 26.05 26.05 CgroupJobIdPaths CgroupSlice EnableExtraControllers
            switch 22.05 26.05 LinkSpeed Nodes Switches
            gres 22.05 26.05 AutoDetect Count CPUs Cores File Files Flags Link Links MultipleFiles Name Type
            """;

    private record Key(String spelling, String first, String last) {}

    private static final Map<String, Map<String, Key>> KEYS = read();

    private SlurmKeys() {}

    private static Map<String, Map<String, Key>> read() {
        Map<String, Map<String, Key>> keys = new HashMap<>();
        TABLE.lines()
                .map(row -> List.of(row.split(" ")))
                .forEach(row -> row.subList(3, row.size())
                        .forEach(key -> keys.computeIfAbsent(row.get(0), lineKind -> new TreeMap<>())
                                .put(Words.lower(key), new Key(key, row.get(1), row.get(2)))));
        return keys;
    }

    /** Between the versions that were tried, a key gets the benefit of the doubt. */
    static boolean takes(String lineKind, String word, SlurmVersion version) {
        Key key = KEYS.getOrDefault(lineKind, Map.of()).get(Words.lower(word));
        if (key == null) {
            return false;
        }
        boolean tooNew = key.first().equals("24.11")
                ? !version.atLeast(23, 2)
                : key.first().equals("26.05") && !version.atLeast(25, 5);
        boolean gone = key.last().equals("22.05")
                ? version.atLeast(24, 11)
                : key.last().equals("24.11") && version.atLeast(26, 5);
        return !tooNew && !gone;
    }

    static boolean covers(SlurmVersion version) {
        return version.atLeast(22, 5) && !version.atLeast(26, 6);
    }

    static List<String> spellings(String lineKind) {
        return KEYS.getOrDefault(lineKind, Map.of()).values().stream()
                .map(Key::spelling)
                .toList();
    }
}
