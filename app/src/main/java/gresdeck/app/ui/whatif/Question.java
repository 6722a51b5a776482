package gresdeck.app.ui.whatif;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.console.WhatIf;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Request;
import gresdeck.model.place.Scenario;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The input of the What if form. {@code copies} applies to the last text only. */
record Question(
        List<String> texts,
        int copies,
        String drained,
        String ended,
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
        Scenario scenario = new Scenario(
                Set.copyOf(Hostlist.expand(drained)),
                Stream.of(ended.split("[\\s,]+"))
                        .filter(id -> !id.isEmpty())
                        .map(id -> basis.job(id).id())
                        .collect(toSet()),
                edits);
        Pool pool = before.filter(old -> old.basis().cluster() == basis.cluster()
                        && old.basis().facts().equals(basis.facts())
                        && old.scenario().equals(scenario))
                .map(Answer::pool)
                .orElseGet(() -> basis.pool(scenario));
        return new Answer(basis, scenario, pool, requests, Scenario.stack(pool, requests));
    }

    /** A --uid in the text wins over the form's user. */
    private Request request(String typed, WhatIf basis) {
        Request request = Request.parse(typed).with(Request.NO_PLUGINS, withoutPlugins ? "" : null);
        return basis.ofLogin(user.isBlank() || request.has("uid") ? request : request.with("uid", user.strip()));
    }
}
