package gresdeck.app.ui.maintenance;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;

/** Retries a campaign's failed nodes, with a corrected script if the admin has one. */
final class RetryForm extends FieldForm {
    private final JournalEntry entry;
    private final ScriptField script;

    RetryForm(UiServices ui, JournalEntry entry) {
        this.entry = entry;
        script = new ScriptField(ui, "A corrected script, for these and all later nodes (optional)");
        body.add(script.view);
        watch(script.text);
    }

    @Override
    public ChangeRequest request() {
        return Replay.finish(entry)
                .withScript(script.script())
                .with(Remedy.RETRY)
                .orElseThrow();
    }
}
