package gresdeck.app.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ArgumentsSource;

/** Runs a test once for each Slurm version that the lab has, passing the version. See {@link Repeats}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@ArgumentsSource(Repeats.Slurms.class)
public @interface OnBothSlurms {}
