package gresdeck.model.catalog;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.change.campaign.CampaignChange;
import gresdeck.model.change.config.ConfigChange;
import gresdeck.model.change.gpu.GpuChange;
import gresdeck.model.change.job.JobChange;
import gresdeck.model.change.limit.LimitChange;
import gresdeck.model.change.mig.MigChange;
import gresdeck.model.change.nodestate.NodeStateChange;
import gresdeck.model.change.note.NoteChange;
import gresdeck.model.change.repair.RepairChange;
import gresdeck.model.change.reservation.ReservationChange;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.queue.JobPriority;
import gresdeck.model.queue.Licence;
import gresdeck.model.queue.Topology;
import gresdeck.model.queue.TopologyYaml;
import java.util.List;

/** Every kind of change and every query. A new one is added here. */
public final class Catalog {
    /** A format 1 entry belongs to the first kind that has one of its steps. */
    public static final List<ChangeKind> CHANGE_KINDS = List.of(
            new GpuChange(),
            new ConfigChange(),
            new NodeStateChange(),
            new RepairChange(),
            new CampaignChange(),
            new ReservationChange(),
            new MigChange(),
            new JobChange(),
            new NoteChange(),
            new LimitChange());

    public static final List<Query<?>> QUERIES = List.of(
            Accounting.QOS,
            Accounting.ASSOCIATIONS,
            Accounting.OWN_LIMITS,
            Accounting.CONTROLLER_CACHE,
            JobPriority.QUERY,
            Licence.QUERY,
            Topology.QUERY,
            TopologyYaml.QUERY);

    private Catalog() {}
}
