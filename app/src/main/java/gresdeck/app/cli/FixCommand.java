package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "fix", description = "Apply the fix for one of the doctor's findings.")
final class FixCommand extends EditingCommand {
    @Parameters(paramLabel = "RULE[:WHERE]", description = "A rule of the doctor. WHERE is a hostlist or a partition.")
    private String chosen = "";

    @Mixin
    private BusyOptions busy = new BusyOptions();

    @Override
    Optional<ChangeRequest> request(Session session) {
        List<Diagnosis> findings = DoctorCommand.matching(
                session.doctor().reloadAndExamine(true, Optional.empty()).all(), chosen);
        List<ChangeRequest> plans =
                findings.stream().flatMap(found -> found.plan().stream()).toList();
        if (plans.isEmpty()) {
            err().println("gresdeck: that has to be done by hand. "
                    + findings.get(0).finding().fix());
            out().print(
                            findings.get(0).snippet().isEmpty()
                                    ? ""
                                    : findings.get(0).snippet() + "\n");
            return Optional.empty();
        }
        if (plans.stream().allMatch(ConfigRequest.class::isInstance)) {
            return Optional.of(configure(
                    plans.stream()
                            .flatMap(plan -> ((ConfigRequest) plan).edits().stream())
                            .toList(),
                    ConfigRequest.FeatureTarget.BOTH));
        }
        if (plans.size() > 1) {
            throw new BadInputException("That rule has several findings. Name one, as in "
                    + findings.get(0).finding().rule() + ":" + findings.get(0).place() + ".");
        }
        return Optional.of(busy.remedy().flatMap(plans.get(0)::with).orElse(plans.get(0)));
    }
}
