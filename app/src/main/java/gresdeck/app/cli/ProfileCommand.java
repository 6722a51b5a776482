package gresdeck.app.cli;

import gresdeck.app.console.ConnectionTest;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "profile", description = "List, save, test or remove profiles.")
final class ProfileCommand extends Subcommand {
    @Override
    public Integer call() {
        return list();
    }

    @Command(name = "list", description = "List the saved profiles.")
    int list() {
        TextTable table = new TextTable("NAME", "KIND", "HOST", "RIGHTS");
        for (Profile profile : cli().services.profiles()) {
            table.add(
                    profile.name(),
                    Words.lower(profile.kind().name()),
                    profile.host(),
                    profile.rights().readOnly() ? "read-only" : profile.rights().sudo() ? "sudo" : "");
        }
        table.print(out());
        return Cli.DONE;
    }

    @Command(name = "save", description = "Save the given source under a name.")
    int save(@Parameters(paramLabel = "NAME") String name) {
        cli().services.saveProfile(given().named(name), null);
        out().println("Saved the profile " + Words.printable(name) + ".");
        return Cli.DONE;
    }

    @Command(name = "remove", description = "Remove a profile.")
    int remove(@Parameters(paramLabel = "NAME") String name) {
        cli().services.removeProfile(cli().services.profile(name).name());
        out().println("Removed the profile " + Words.printable(name) + ".");
        return Cli.DONE;
    }

    @Command(name = "test", description = "Try the given source step by step, changing nothing.")
    int test() {
        List<ConnectionTest.Check> checks = ConnectionTest.run(cli().services, given());
        TextTable table = new TextTable("STEP", "RESULT", "");
        checks.forEach(check -> table.add(check.step(), check.result().word(), check.detail()));
        table.print(out());
        return checks.stream().anyMatch(check -> check.result() == ConnectionTest.Result.FAILED)
                ? Cli.FAILED
                : Cli.DONE;
    }

    private Profile given() {
        return cli().source
                .profile(cli().services)
                .orElseThrow(() -> new BadInputException("Name a source: --ssh HOST, --local or --profile NAME."));
    }
}
