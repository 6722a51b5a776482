package gresdeck.app.cli;

import gresdeck.model.config.edit.JobScripts;
import picocli.CommandLine.Option;

final class ScriptOptions {
    @Option(names = "--default-feature", paramLabel = "NAME", description = "Default: gpu_def.")
    private String defaultFeature = JobScripts.USUAL.defaultFeature();

    @Option(names = "--exclusive-feature", paramLabel = "NAME", description = "Default: gpu_ex_pro.")
    private String exclusiveFeature = JobScripts.USUAL.exclusiveFeature();

    @Option(names = "--prohibited-feature", paramLabel = "NAME", description = "Default: gpu_pro.")
    private String prohibitedFeature = JobScripts.USUAL.prohibitedFeature();

    @Option(
            names = "--multi-user",
            description = "Let different users' --gres=mps jobs run at once, without isolation.")
    private boolean multiUser;

    JobScripts scripts() {
        return new JobScripts(defaultFeature, exclusiveFeature, prohibitedFeature, multiUser);
    }
}
