package gresdeck.app.console;

import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobActionRequest;
import gresdeck.model.change.job.JobSetRequest;
import gresdeck.model.change.job.JobSetting;
import gresdeck.model.change.limit.LimitRequest;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.change.nodestate.DownRequest;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.change.nodestate.ResumeRequest;
import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.change.note.NoteRequest;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.change.reservation.ReservationRequest;
import gresdeck.model.config.edit.AddNodes;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A request of every kind of change, for the demo cluster. */
@SuppressWarnings("ImmutableEnumChecker")
enum ScriptedChange {
    DRAIN(new DrainRequest(List.of("a05", "a07", "a08"), "rack work", DrainRequest.ExistingReason.APPEND)),
    UNDRAIN(new UndrainRequest(List.of("a05"))),
    RESUME(new ResumeRequest(List.of("a08"))),
    FEATURE(ConfigRequest.of(List.of(new ConfigEdit.Features(List.of("a07"), List.of("nvme"), List.of())))),
    RENAME(ConfigRequest.of(List.of(new ConfigEdit.Rename(List.of("a07"), "a100", "a100x")))),
    PARTITION(
            ConfigRequest.of(EditPartition.of(EditPartition.Verb.CREATE, "debug", List.of("Nodes=a07", "MaxTime=30")))),
    ADD_NODE(ConfigRequest.of(List.of(new AddNodes(List.of("a09"), "a07", Map.of(), List.of(), "")))),
    RETIRE(ConfigRequest.of(List.of(new RemoveNodes(List.of("cpu02"))))),
    COMPUTE_MODE(onTwoGpus(GpuGoal.of(ComputeMode.EXCLUSIVE_PROCESS))),
    MPS(onTwoGpus(new GpuGoal.Mps(GpuGoal.Mps.Verb.START, MpsSettings.UNSET, false))),
    TIME_LIMIT(new JobActionRequest(JobAction.TIME_LIMIT, "4821", "+2h")),
    RESERVE(new ReservationRequest("fw", List.of("a07"), ScriptedCluster.NOW.plusSeconds(86_400), 60, null)),
    JOB_SET(new JobSetRequest("4839", JobSetting.parse(List.of("Nice=50")), false)),
    LIMIT(LimitRequest.of(LimitTarget.parse("account/biology"), List.of("GrpTRES=gres/gpu=13", "MaxJobs=40"))),
    DOWN(new DownRequest(List.of("a05", "a07"), "no power")),
    NOTE(new NoteRequest(List.of("a07"), "RMA 4711")),
    REPAIR(new RepairRequest(List.of("cloud02"), "", false, false, false, ReturnTests.NONE)),
    REBOOT(new RepairRequest(List.of("a07"), "firmware", true, false, false, ReturnTests.NONE)),
    CAMPAIGN(new CampaignRequest(
            "id",
            List.of("a07", "cloud02"),
            "driver",
            1,
            "true\n",
            true,
            0,
            new CampaignOptions(null, "update", 60, new ReturnTests(0, "", "580")))),
    MIG(new MigRequest(Map.of("a07", List.of(0)), List.of("3g.40gb", "3g.40gb")));

    final ChangeRequest request;

    ScriptedChange(ChangeRequest request) {
        this.request = request;
    }

    private static ChangeRequest onTwoGpus(GpuGoal goal) {
        return GpuRequest.of(List.of(GpuOrder.of("a07", List.of(0, 1), goal)), BusyGpus.BLOCK);
    }

    boolean isProcedure() {
        return compareTo(REPAIR) >= 0;
    }

    static Stream<ScriptedChange> plain() {
        return Stream.of(values()).filter(change -> !change.isProcedure());
    }

    static Stream<ScriptedChange> procedures() {
        return Stream.of(values()).filter(ScriptedChange::isProcedure);
    }
}
