package io.powermon.operator.kube;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds state that another leader's work would outdate. It is made anew whenever the Lease's term changes. */
public final class PerTerm<T> implements Supplier<T> {
    private final Supplier<String> currentTerm;
    private final Supplier<T> initial;
    private String term = "";
    private @Nullable T value;

    public PerTerm(Supplier<String> currentTerm, Supplier<T> initial) {
        this.currentTerm = currentTerm;
        this.initial = initial;
    }

    @Override
    public synchronized T get() {
        String current = currentTerm.get();
        if (value == null || !current.equals(term)) {
            term = current;
            value = initial.get();
        }
        return value;
    }
}
