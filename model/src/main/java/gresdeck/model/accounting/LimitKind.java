package gresdeck.model.accounting;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Slurm's limits, in the order in which it tests them for a job that could start. */
public enum LimitKind {
    GRP_SUBMIT_JOBS(
            "GrpSubmitJobs",
            "GrpSubmit",
            Scope.GROUP,
            Measure.SUBMITTED,
            "QOSGrpSubmitJobsLimit",
            "AssocGrpSubmitJobsLimit"),
    SUBMIT_JOBS_PER_ACCOUNT(
            "MaxSubmitJobsPerAccount", "MaxSubmitPA", Scope.ACCOUNT, Measure.SUBMITTED, "MaxSubmitJobsPerAccount", ""),
    SUBMIT_JOBS_PER_USER(
            "MaxSubmitJobsPerUser", "MaxSubmitPU", Scope.USER, Measure.SUBMITTED, "QOSMaxSubmitJobPerUserLimit", ""),
    SUBMIT_JOBS("MaxSubmitJobs", "MaxSubmit", Scope.USER, Measure.SUBMITTED, "", "AssocMaxSubmitJobLimit"),
    GRP_JOBS("GrpJobs", "GrpJobs", Scope.GROUP, Measure.JOBS, "QOSGrpJobsLimit", "AssocGrpJobsLimit"),
    GRP_WALL("GrpWall", "GrpWall", Scope.GROUP, Measure.WALL, "QOSGrpWallLimit", "AssocGrpWallLimit"),
    JOBS_PER_ACCOUNT("MaxJobsPerAccount", "MaxJobsPA", Scope.ACCOUNT, Measure.JOBS, "MaxJobsPerAccount", ""),
    JOBS_PER_USER("MaxJobsPerUser", "MaxJobsPU", Scope.USER, Measure.JOBS, "QOSMaxJobsPerUserLimit", ""),
    JOBS("MaxJobs", "MaxJobs", Scope.USER, Measure.JOBS, "", "AssocMaxJobsLimit"),
    GRP_TRES_MINS("GrpTRESMins", "GrpTRESMins", Scope.GROUP, Measure.MINUTES, "QOSGrp*Minutes", "AssocGrp*Minutes"),
    GRP_TRES("GrpTRES", "GrpTRES", Scope.GROUP, Measure.TRES, "QOSGrp*", "AssocGrp*"),
    GRP_TRES_RUN_MINS(
            "GrpTRESRunMins",
            "GrpTRESRunMins",
            Scope.GROUP,
            Measure.RUN_MINUTES,
            "QOSGrp*RunMinutes",
            "AssocGrp*RunMinutes"),
    TRES_MINS_PER_JOB(
            "MaxTRESMinsPerJob",
            "MaxTRESMins",
            Scope.JOB,
            Measure.MINUTES,
            "QOSMax*MinutesPerJob",
            "AssocMax*MinutesPerJob"),
    WALL_PER_JOB(
            "MaxWall",
            "MaxWall",
            Scope.JOB,
            Measure.WALL,
            "QOSMaxWallDurationPerJobLimit",
            "AssocMaxWallDurationPerJobLimit"),
    TRES_PER_JOB("MaxTRESPerJob", "MaxTRES", Scope.JOB, Measure.TRES, "QOSMax*PerJob", "AssocMax*PerJob"),
    TRES_PER_NODE("MaxTRESPerNode", "MaxTRESPerNode", Scope.NODE, Measure.TRES, "QOSMax*PerNode", "AssocMax*PerNode"),
    MIN_TRES("MinTRESPerJob", "MinTRES", Scope.JOB, Measure.TRES, "QOSMin*", ""),
    TRES_PER_ACCOUNT("MaxTRESPerAccount", "MaxTRESPA", Scope.ACCOUNT, Measure.TRES, "Max*PerAccount", ""),
    TRES_PER_USER("MaxTRESPerUser", "MaxTRESPU", Scope.USER, Measure.TRES, "QOSMax*PerUser", ""),
    RUN_MINS_PER_ACCOUNT(
            "MaxTRESRunMinsPerAccount",
            "MaxTRESRunMinsPA",
            Scope.ACCOUNT,
            Measure.RUN_MINUTES,
            "Max*RunMinsPerAccount",
            ""),
    RUN_MINS_PER_USER(
            "MaxTRESRunMinsPerUser", "MaxTRESRunMinsPU", Scope.USER, Measure.RUN_MINUTES, "Max*RunMinsPerUser", "");

    /** Whose use counts towards a limit. */
    public enum Scope {
        JOB,
        NODE,
        USER,
        ACCOUNT,
        GROUP
    }

    public enum Measure {
        TRES,
        MINUTES,
        RUN_MINUTES,
        JOBS,
        SUBMITTED,
        WALL;

        public boolean isOfTime() {
            return this == MINUTES || this == RUN_MINUTES || this == WALL;
        }
    }

    /** The reason codes that do not follow their kind's pattern. */
    private static final Map<String, String> IRREGULAR = Map.ofEntries(
            Map.entry("QOSGrpMemory", "QOSGrpMemLimit"),
            Map.entry("AssocGrpMem", "AssocGrpMemLimit"),
            Map.entry("QOSMinCpu", "QOSMinCpuNotSatisfied"));

    /** As sacctmgr sets it. */
    public final String setting;
    /** As sacctmgr prints it. */
    public final String column;

    public final Scope scope;
    public final Measure measure;
    private final String qosReason;
    private final String associationReason;

    LimitKind(String setting, String column, Scope scope, Measure measure, String qosReason, String associationReason) {
        this.setting = setting;
        this.column = column;
        this.scope = scope;
        this.measure = measure;
        this.qosReason = qosReason;
        this.associationReason = associationReason;
    }

    /** Whether Slurm ends running jobs at this limit, unless AccountingStorageEnforce has safe. */
    public boolean endsJobs() {
        return measure == Measure.MINUTES || this == GRP_WALL;
    }

    public boolean existsOn(boolean qos) {
        return !(qos ? qosReason : associationReason).isEmpty();
    }

    /** The names that sacctmgr takes for it. */
    List<String> names(boolean ofQos) {
        return Stream.concat(
                        Stream.of(setting, column),
                        switch (this) {
                            case JOBS_PER_USER -> ofQos ? Stream.of("MaxJobs") : Stream.empty();
                            case SUBMIT_JOBS_PER_USER -> Stream.of("MaxSubmitJobsPU", "MaxSubmitJobs", "MaxSubmit");
                            case SUBMIT_JOBS_PER_ACCOUNT -> Stream.of("MaxSubmitJobsPA");
                            case WALL_PER_JOB -> Stream.of("MaxWallDurationPerJob");
                            case TRES_PER_JOB -> Stream.of("MaxTRESPJ");
                            case TRES_PER_NODE -> Stream.of("MaxTRESPN");
                            case TRES_MINS_PER_JOB -> Stream.of("MaxTRESMinsPJ");
                            default -> Stream.<String>empty();
                        })
                .distinct()
                .toList();
    }

    public boolean isPerTres() {
        return qosReason.contains("*");
    }

    /** The Reason that squeue shows for a job that this limit holds. */
    String reasonCode(boolean ofQos, String tres) {
        String word = switch (tres.replaceAll("/.*", "")) {
            case "cpu" -> "Cpu";
            case "mem" -> ofQos ? "Memory" : "Mem";
            case "node" -> "Node";
            case "gres" -> "GRES";
            case "billing" -> "Billing";
            case "license" -> "License";
            default -> "Unknown";
        };
        String code =
                (ofQos ? qosReason : associationReason).replace("*", word).replaceFirst("(?<=Grp)Cpu(?=.)", "CPU");
        boolean endsInLimit = code.matches("(QOS|Assoc)(Grp(Cpu|CPU.*|Node)|Max(Cpu(Minutes)?|Node)Per(Job|User))");
        return IRREGULAR.getOrDefault(code, endsInLimit ? code + "Limit" : code);
    }
}
