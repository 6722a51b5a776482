package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Job;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a waiting job still depends on, as scontrol shows it.
 *
 * @param needsAll false where one term is enough
 */
record Dependency(List<Term> terms, boolean needsAll) {
    /**
     * One condition.
     *
     * @param family the job or array that it names; empty for singleton, and for a term that cannot be read
     * @param delay the seconds of after:ID+MINUTES
     */
    record Term(String kind, String family, long delay) {}

    private static final Pattern TERM = Pattern.compile(
            "(after[a-z]*):(\\d{1,10}(?:_\\d{1,10})?)(?:_\\*)?(?:\\+(\\d{1,7}))?(?:\\(unfulfilled\\))?");

    static Dependency of(Job job) {
        String text = job.field("Dependency");
        return new Dependency(
                Stream.of(text.split("[,?]"))
                        .filter(term -> !term.isEmpty())
                        .map(Dependency::term)
                        .toList(),
                !text.contains("?"));
    }

    private static Term term(String text) {
        Matcher match = TERM.matcher(text);
        return match.matches()
                ? new Term(
                        match.group(1), match.group(2), 60 * JobNeeds.number(requireNonNullElse(match.group(3), "0")))
                : new Term(text.startsWith("singleton") ? "singleton" : "", "", 0);
    }

    boolean isMet(Predicate<Term> holds) {
        return terms.isEmpty()
                || (needsAll ? terms.stream().allMatch(holds) : terms.stream().anyMatch(holds));
    }

    /** The job that keeps it waiting for ever, if those given never start. With aftercorr, its own task may be one that runs. */
    Optional<String> stuckOn(Set<String> families) {
        return isMet(term -> term.kind().equals("aftercorr") || !families.contains(term.family()))
                ? Optional.empty()
                : terms.stream()
                        .filter(term -> !term.kind().equals("aftercorr"))
                        .map(Term::family)
                        .filter(families::contains)
                        .findFirst();
    }
}
