package io.powermon.ledger.testing;

import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Ownership;
import java.time.Instant;
import java.util.Map;

/** Made-up observations. A node has 10 cores and 10,000 bytes. */
public final class Seen {
    private Seen() {}

    public static Observation node(String name, Map<String, String> labels, Instant at) {
        return of(Span.NODE + name, new Span.State(name, labels, 10_000, 10_000, 0), at);
    }

    public static Observation namespace(String name, Map<String, String> labels, Instant at) {
        return of(Span.NAMESPACE + name, new Span.State("", labels, 0, 0, 0), at);
    }

    /** Its UID is that of {@link Periods#pod}: the namespace, a dot and the name. */
    public static Observation pod(
            String uid, String node, Map<String, String> labels, long millicores, long bytes, Instant at) {
        return of(Span.POD + uid, new Span.State(node, labels, millicores, bytes, 0), at);
    }

    public static Observation podDeleted(String uid, Instant at) {
        return Observation.deleted(Span.POD + uid, at.getEpochSecond());
    }

    /** For a pod with no controller. */
    public static Ownership ownerOf(String uid) {
        String[] names = uid.split("\\.", 2);
        return new Ownership(uid, names[0], names[1], null);
    }

    private static Observation of(String object, Span.State state, Instant at) {
        return new Observation(object, state, at.getEpochSecond(), Span.OPEN, at.getEpochSecond());
    }
}
