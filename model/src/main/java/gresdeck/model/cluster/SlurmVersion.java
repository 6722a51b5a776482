package gresdeck.model.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Slurm release series, such as 24.11, with its patch level. */
public record SlurmVersion(int year, int month, int patch) {
    /** What is assumed where nothing says which version runs. */
    public static final SlurmVersion NEWEST = new SlurmVersion(26, 5, 0);

    private static final Pattern FORM = Pattern.compile("(\\d\\d)\\.(\\d\\d?)(?:\\.(\\d{1,3}))?");

    public static Optional<SlurmVersion> parse(String text) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.lookingAt()) {
            return Optional.empty();
        }
        return Optional.of(new SlurmVersion(
                Integer.parseInt(match.group(1)),
                Integer.parseInt(match.group(2)),
                Integer.parseInt(requireNonNullElse(match.group(3), "0"))));
    }

    public boolean atLeast(int otherYear, int otherMonth) {
        return year > otherYear || (year == otherYear && month >= otherMonth);
    }

    /** Before 20.11.8, an interactive step got no GPU variables. */
    public boolean setsUpInteractiveSteps() {
        return atLeast(21, 8) || (atLeast(20, 11) && patch >= 8);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%02d.%02d", year, month);
    }
}
