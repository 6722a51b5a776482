package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Programs;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Profile;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Ends the program without warning before and after every step of a change, then finishes or undoes it in turn. */
class KilledLabTest extends WithGresdeck {
    private static final int KILLED = 137;

    /** The program that is killed: HOME SSH_CONFIG CHANGE EVENT. The change is "push", or the type to rename. */
    static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) {
            List<String> nodes = List.of("gpu01", "gpu02");
            ChangeRequest request = arguments[2].equals("push")
                    ? GpuRequest.of(
                            nodes.stream()
                                    .map(node -> GpuOrder.of(node, List.of(0), GpuGoal.of(ComputeMode.PROHIBITED)))
                                    .toList(),
                            BusyGpus.BLOCK)
                    : new ConfigRequest(
                            List.of(new ConfigEdit.Rename(nodes, arguments[2], other(arguments[2]))),
                            ConfigRequest.FeatureTarget.BOTH,
                            false);
            AtomicInteger eventsLeft = new AtomicInteger(Integer.parseInt(arguments[3]));
            try (Session session = new AppServices(Map.of("HOME", arguments[0]), null)
                    .open(new Profile(
                            "lab",
                            Profile.Kind.SSH,
                            "head",
                            arguments[1],
                            List.of(),
                            "",
                            0,
                            new Profile.Rights(true, false, false)))) {
                session.changes()
                        .run(session.changes().review(request, session.reader().read()), new RunControl(entry -> {
                            if (eventsLeft.getAndDecrement() == 0) {
                                Runtime.getRuntime().halt(KILLED);
                            }
                        }));
            }
        }
    }

    private static String other(String type) {
        return type.equals("old") ? "new" : "old";
    }

    private boolean isKilledAt(int event, String change, Lab lab) {
        Gresdeck.Result result = Programs.java(Victim.class, List.of(), home, lab.sshConfig(), change, event);
        assertThat(result.status()).as(result.out()).isIn(0, KILLED);
        return result.status() == KILLED;
    }

    /** Returns whether it was finished. */
    private boolean settle(int event, Lab lab) {
        Gresdeck.Result next = gresdeck.run("journal", "--json", lab.admin());
        assertThat(next.err()).contains("A change was cut short", "gresdeck finish", "gresdeck undo");
        String id = next.json().at("/entries/0/id").asString();
        assertThat(next.json().at("/entries/0/status").asString()).isEqualTo("interrupted");
        gresdeck.run(event % 3 == 0 ? "undo" : "finish", id, "--yes", lab.admin())
                .succeeded();
        assertThat(gresdeck.run("journal", lab.admin()).err())
                .as("after event " + event)
                .isEmpty();
        return event % 3 != 0;
    }

    @Test
    void aRollout() {
        try (Lab lab = Lab.startSmall("24.11", "copy", home).over(false)) {
            Map<String, String> texts = new HashMap<>();
            for (List<String> rename : List.of(List.of("a100", "new"), List.of("new", "old"))) {
                gresdeck.run("retype", "gpu[01-02]", rename, "--yes", lab.admin())
                        .succeeded();
                texts.put(rename.get(1), lab.configText());
            }
            List<String> hosts = List.of("head", "gpu01", "cpu01");
            String type = "old";
            // ScriptedChangeTest kills it at every step.
            int event = Repeats.ALL ? 0 : 1;
            for (; isKilledAt(event, type, lab); event += Repeats.ALL ? 1 : 4) {
                assertThat(hosts)
                        .as("each file is wholly old or wholly new")
                        .allSatisfy(host -> assertThat(lab.configText(host)
                                        .replace("Type=new", "Type=old")
                                        .replace("gpu:new", "gpu:old"))
                                .isEqualTo(texts.get("old")));
                boolean finished = settle(event, lab);
                if (finished && event % 6 == 1) {
                    // One undo takes back both halves.
                    gresdeck.run("undo", "--yes", lab.admin()).succeeded();
                } else if (finished) {
                    type = other(type);
                }
                assertThat(hosts.stream().map(lab::configText))
                        .as("after event " + event)
                        .containsOnly(texts.get(type));
                assertThat(lab.showNode("gpu[01-02]"))
                        .as("after event " + event)
                        .contains("Gres=gpu:" + type)
                        .doesNotContain("gpu:" + other(type), "DRAIN");
            }
            assertThat(event).isGreaterThan(14);
        }
    }

    @Test
    void aKilledProgramThatNobodyHasReapedCountsAsCutShort() throws IOException {
        Lab lab = Lab.shared("22.05");
        lab.resetGpus();
        // sleep takes the shell's place as the parent, and never waits for a child.
        Process parent = new ProcessBuilder(
                        "sh",
                        "-c",
                        "\"$@\" & exec sleep 120",
                        "sh",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Victim.class.getName(),
                        home.toString(),
                        lab.sshConfig().toString(),
                        "push",
                        "0")
                .start();
        try {
            lab.await(
                    "a zombie",
                    () -> Programs.run(List.of("ps", "-o", "stat=", "--ppid", Long.toString(parent.pid())), Map.of())
                            .out()
                            .strip()
                            .matches("Z[^l]*"));
            assertThat(gresdeck.run("journal", lab.admin()).err()).contains("A change was cut short");
        } finally {
            parent.destroy();
        }
    }

    @Test
    void aPush() {
        Lab lab = Lab.shared("22.05");
        int event = 0;
        for (lab.resetGpus(); isKilledAt(event, "push", lab); event++) {
            boolean finished = settle(event, lab);
            assertThat(lab.modes("gpu01") + lab.modes("gpu02"))
                    .as("after event " + event)
                    .isEqualTo(finished ? "PDDDPDDD" : "DDDDDDDD");
            if (finished) {
                gresdeck.run("undo", "--yes", lab.admin()).succeeded();
                assertThat(lab.modes("gpu01") + lab.modes("gpu02"))
                        .as("undone after event " + event)
                        .isEqualTo("DDDDDDDD");
            }
            lab.resetGpus();
        }
        lab.resetGpus();
        assertThat(event).isEqualTo(5);
    }
}
