package io.powermon.ledger.ingest;

import io.powermon.ledger.db.schema.Span;
import org.jspecify.annotations.Nullable;

/**
 * A pod, namespace or node as a watch showed it. Times are seconds since 1970.
 *
 * @param object as in {@link Span}
 * @param state null if it was deleted
 * @param began when it was created, or for a pod when it was bound to its node
 * @param ended when it gave up its resources, or {@link Span#OPEN}
 */
public record Observation(String object, Span.@Nullable State state, long began, long ended, long seen) {
    public static Observation deleted(String object, long seen) {
        return new Observation(object, null, seen, seen, seen);
    }

    Observation notBefore(long second) {
        return new Observation(object, state, Math.max(began, second), Math.max(ended, second), Math.max(seen, second));
    }
}
