package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Creates, replaces or removes a config file. {@link FileEdit} explains the components. */
public record WriteFile(List<String> hosts, String path, FileChange change, boolean merges) implements Step {
    FileEdit edit() {
        return new FileEdit(hosts, path, change, merges);
    }

    @Override
    public Optional<FileEdit> fileEdit() {
        return Optional.of(edit());
    }

    @Override
    public String summary() {
        return (change.after().equals(ConfigFile.ABSENT)
                        ? "Remove "
                        : change.before().equals(ConfigFile.ABSENT) ? "Create " : "Replace ")
                + path + " on " + (hosts.equals(List.of(Deployment.LOCAL)) ? Deployment.LOCAL : Hostlist.fold(hosts));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.config().write(edit()));
    }

    /** A file that someone else edited after the write may still hold the change, so it does not count as unchanged. */
    @Override
    public ReadBack readBack() {
        return new ReadBack.FromHosts(on -> {
            Map<String, Optional<ConfigFile>> files = on.files(edit());
            Predicate<Optional<ConfigFile>> isOld =
                    file -> FileChange.hash(file).equals(change.before());
            NodesByText problems = new NodesByText();
            files.forEach((host, file) -> {
                if (!edit().isIn(file)) {
                    problems.add(
                            host,
                            isOld.test(file)
                                    ? "the file does not have the new content."
                                    : "the file was changed by someone else.");
                }
            });
            return Verdict.of(
                    String.join(" ", problems.sentences()),
                    files.values().stream().allMatch(isOld));
        });
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(DrainedCheck.broken(DrainedCheck.class, now), this);
    }
}
