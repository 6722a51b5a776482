package gresdeck.app.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test with the built-in SSH client and with the system's, passing whether it is the system's. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "system ssh: {0}")
@ValueSource(booleans = {false, true})
public @interface OnBothClients {}
