package gresdeck.app.ui.whatif;

import gresdeck.app.console.WhatIf;
import gresdeck.model.cluster.Job;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.place.Schedule;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The input of the What if form. {@code copies} applies to the last text only. */
record Question(
        List<String> texts,
        int copies,
        String drained,
        String ended,
        String more,
        String limits,
        String user,
        boolean withoutPlugins,
        Optional<Draft> edits) {
    /** Reuses the pool of the earlier answer if the reading and the scenario are the same. */
    Answer answer(WhatIf basis, Optional<Answer> before) {
        List<Request> requests = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            String typed = texts.get(i);
            if (!typed.isBlank()) {
                requests.addAll(Collections.nCopies(i == texts.size() - 1 ? copies : 1, request(typed, basis)));
            }
        }
        Scenario scenario =
                basis.scenario(drained, words(ended), words(more), Words.nonEmpty(limits.split("\\s+")), edits);
        Optional<Answer> alike = before.filter(old -> old.basis().cluster() == basis.cluster()
                && old.basis().facts().equals(basis.facts())
                && old.scenario().equals(scenario));
        Pool pool = alike.map(Answer::pool).orElseGet(() -> basis.pool(scenario));
        List<String> onQueue = alike.map(Answer::onQueue)
                .orElseGet(() -> scenario.supposesAnything()
                                && basis.cluster().jobs().stream().anyMatch(Job::isPending)
                        ? Impact.onQueue(basis.schedule(Scenario.AS_IT_IS), Schedule.of(pool))
                        : List.of());
        return new Answer(basis, scenario, pool, requests, Scenario.stack(pool, requests), onQueue);
    }

    private static List<String> words(String text) {
        return Words.nonEmpty(text.split("[\\s,]+"));
    }

    /** A --uid in the text wins over the form's user. */
    private Request request(String typed, WhatIf basis) {
        Request request = Request.parse(typed).with(Request.NO_PLUGINS, withoutPlugins ? "" : null);
        return basis.ofLogin(user.isBlank() || request.has("uid") ? request : request.with("uid", user.strip()));
    }
}
