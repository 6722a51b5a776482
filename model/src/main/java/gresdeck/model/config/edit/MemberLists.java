package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Edits a hostlist in a config file. The terms that do not change keep their spelling and their order. */
final class MemberLists {
    /** Leaving the setting out would bring back the one from a DEFAULT line. */
    static final String EMPTY = "\"\"";

    private MemberLists() {}

    static String with(String hostlist, List<String> more) {
        List<String> old = Hostlist.expand(hostlist);
        Set<String> present = Set.copyOf(old);
        List<String> added =
                more.stream().filter(name -> !present.contains(name)).toList();
        if (added.isEmpty()) {
            return hostlist;
        }
        List<String> all = Stream.concat(old.stream(), added.stream()).toList();
        return Hostlist.fold(old).equals(hostlist)
                ? Hostlist.fold(all)
                : String.join(",", Words.nonEmpty(hostlist, Hostlist.fold(added)));
    }

    /** Empty if no name is left. */
    static String without(String hostlist, Set<String> names) {
        return Hostlist.terms(hostlist).stream()
                .map(term -> {
                    List<String> all = Hostlist.expand(term);
                    return Collections.disjoint(names, all)
                            ? term
                            : Hostlist.foldInOrder(all.stream()
                                    .filter(name -> !names.contains(name))
                                    .toList());
                })
                .filter(term -> !term.isEmpty())
                .collect(joining(","));
    }

    static boolean namesAny(String hostlist, Set<String> names) {
        return !Collections.disjoint(names, Hostlist.expandOrEmpty(hostlist));
    }
}
