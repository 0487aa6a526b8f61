package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.powermon.ledger.ingest.Observation;
import io.powermon.ledger.ingest.Spans;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.accounting.model.Observations;
import io.powermon.operator.accounting.model.PodDeletions;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Writes each change of a pod's, namespace's or node's labels and resources to the ledger, with its time. */
final class SpanWatch {
    /** About 20 MB while the database is away. What does not fit is listed again when it is back. */
    private static final int BACKLOG = 40_000;

    private static final int ROWS_PER_WRITE = 2000;

    private final Ledger ledger;
    private final Backlog<Observation> waiting = new Backlog<>(BACKLOG);
    private final PodDeletions deletions = new PodDeletions();
    private final AtomicLong sequence = new AtomicLong();

    SpanWatch(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Any thread may call it. */
    void onSeen(HasMetadata object) {
        Observations.of(object, ledger.labels(), deletions, ledger.now()).ifPresent(this::offer);
    }

    /** Any thread may call it. */
    void onDeleted(String object) {
        deletions.forget(object);
        offer(Observation.deleted(object, ledger.now().getEpochSecond()));
    }

    /** Call it before the watches start, since the last ones may have missed deletions. */
    void forgetDeletions() {
        deletions.forgetAll();
    }

    /** Each has a key of its own, since every change of an object counts and not only its last. */
    private void offer(Observation observation) {
        waiting.offer(Long.toString(sequence.incrementAndGet()), observation);
    }

    boolean hasRoom() {
        return waiting.hasRoomForList();
    }

    /** Writes all that is waiting. Returns false if some was dropped, and must be listed again. */
    boolean flush() {
        int written;
        do {
            Map<String, Observation> batch = waiting.oldest(ROWS_PER_WRITE);
            written = batch.size();
            if (written > 0) {
                ledger.change(sql -> Spans.note(sql, batch.values()));
            }
            waiting.done(batch);
        } while (written == ROWS_PER_WRITE);
        return !waiting.takeOverflow();
    }

    /** Call it when a whole list that began then is written. */
    void endUnseen(String prefix, Instant listed) {
        ledger.change(sql -> Spans.endUnseen(sql, prefix, listed));
    }
}
