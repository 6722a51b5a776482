package gresdeck.app.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ArgumentsSource;

/** Runs a test with the built-in SSH client and with the system's, passing whether it is the system's. See {@link Repeats}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "system ssh: {0}")
@ArgumentsSource(Repeats.Clients.class)
public @interface OnBothClients {}
