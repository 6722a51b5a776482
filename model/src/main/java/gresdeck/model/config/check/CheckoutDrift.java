package gresdeck.model.config.check;

import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Where a local checkout differs in meaning from the files on the controller. */
public final class CheckoutDrift {
    public static final String RULE = "drift-checkout";

    private CheckoutDrift() {}

    public static List<Finding> find(ConfigSet checkout, Deployment deployed) {
        List<Finding> found = new ArrayList<>();
        ConfigSet wanted = deployed.main().overlaidWith(checkout);
        for (Difference difference : ConfigMeaning.of(deployed.main()).differencesTo(ConfigMeaning.of(wanted))) {
            found.add(Drift.finding(
                    RULE,
                    difference.subject() == Difference.Subject.NODE ? difference.names() : List.of(),
                    Optional.empty(),
                    "The checkout differs from the controller's files. Deploying it changes " + difference.sentence()
                            + ".",
                    "Deploy the checkout, or bring the controller's edits into it."));
        }
        if (deployed.lastRead().hash().equals("Different")) {
            found.add(Drift.finding(
                    UnappliedEdits.RULE,
                    List.of(),
                    Optional.empty(),
                    "The controller's slurm.conf has been edited since slurmctld read it.",
                    "Make sure that the edit is meant to go live."));
        }
        return found;
    }
}
