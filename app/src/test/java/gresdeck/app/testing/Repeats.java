package gresdeck.app.testing;

import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** The tests that repeat on a second Slurm version or SSH client do so only under {@code dev/test --all}. */
public final class Repeats {
    public static final boolean ALL = Boolean.getBoolean("lab.all");

    private Repeats() {}

    /** Otherwise a test's name picks one, so that each is used by about half of the tests. */
    private static Stream<Arguments> of(ExtensionContext context, Object first, Object second) {
        boolean takesFirst = context.getRequiredTestMethod().getName().hashCode() % 2 == 0;
        return (ALL ? Stream.of(first, second) : Stream.of(takesFirst ? first : second)).map(Arguments::of);
    }

    static final class Slurms implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            return of(context, "22.05", "24.11");
        }
    }

    static final class Clients implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            return of(context, false, true);
        }
    }
}
