package gresdeck.model.doctor;

import gresdeck.model.config.check.Finding;
import gresdeck.model.text.Words;
import java.util.List;

/** The doctor's own rules. The config check's findings keep their ids. */
enum Rule {
    STRANDED_BY_MEMORY("Free GPUs, but no memory"),
    STRANDED_BY_CPUS("Free GPUs, but no CPUs"),
    NO_DEFAULT_MEMORY("One job takes a whole node"),
    DEVICES_NOT_CONSTRAINED("Any job can use every GPU"),
    SALLOC_UNCONFINED("salloc shells get no GPU variables"),
    STRAY_PROCESS("A process on a GPU it does not hold"),
    IDLE_ALLOCATION("GPUs held but unused"),
    UNHEALTHY_GPU("A faulty GPU"),
    GPU_WARNING("A GPU with a minor fault"),
    REPEAT_OFFENDER("Errors that recur"),
    INVALID_NODE("Slurm refused a node"),
    PROHIBITED_GPU("Jobs get a Prohibited GPU"),
    MPS_ONE_GPU("MPS jobs queue beside idle GPUs"),
    MPS_USERS_TAKE_TURNS("MPS users take turns"),
    MPS_NOT_RUNNING("MPS jobs without a daemon"),
    INDEX_MISMATCH("Jobs run on the wrong GPU"),
    MIXED_VENDORS("Two vendors in one node"),
    UNTYPED_REQUESTS("A request may get any GPU type"),
    GPU_LIMIT_ZERO("A limit blocks every GPU job"),
    NEVER_STARTS("Jobs that can never start"),
    BLOCK_SPANS_DOMAINS("Blocks differ from the NVLink domains"),
    CONFIG_DRIFT("The files differ from what runs"),
    SETTINGS_DRIFT("GPU settings differ from the saved ones"),
    FORGOTTEN_DRAIN("Drained, and perhaps forgotten");

    final String title;

    Rule(String title) {
        this.title = title;
    }

    Diagnosis warning(List<String> nodes, String message, String advice) {
        return Diagnosis.of(this, Finding.Severity.WARNING, nodes, message, advice);
    }

    String id() {
        return Words.lower(name()).replace('_', '-');
    }
}
