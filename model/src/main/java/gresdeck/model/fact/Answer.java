package gresdeck.model.fact;

import java.util.Optional;
import java.util.function.Function;

/** A value, or the reason why it is unknown. */
public record Answer<T>(Optional<T> value, String whyUnknown) {
    public static <T> Answer<T> of(T value) {
        return new Answer<>(Optional.of(value), "");
    }

    public static <T> Answer<T> unknown(String why) {
        return new Answer<>(Optional.empty(), why);
    }

    public <R> Answer<R> map(Function<T, R> function) {
        return flatMap(known -> of(function.apply(known)));
    }

    public <R> Answer<R> flatMap(Function<T, Answer<R>> function) {
        return value.map(function).orElseGet(() -> unknown(whyUnknown));
    }
}
