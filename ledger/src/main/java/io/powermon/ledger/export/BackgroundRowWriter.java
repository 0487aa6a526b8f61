package io.powermon.ledger.export;

import io.powermon.ledger.query.ReportRow;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * Writes one batch of rows on a thread of its own while the database reads the next, and holds no more than those two.
 * Formatting 3 million rows takes about 7 CPU-seconds under the operator's C1-only JVM, and 2 with C2. On one thread,
 * that time would add to the query's.
 */
final class BackgroundRowWriter implements Consumer<ReportRow>, AutoCloseable {
    private static final int BATCH = 2000;

    private final Consumer<ReportRow> sink;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private List<ReportRow> batch = new ArrayList<>();
    private CompletableFuture<?> writing = CompletableFuture.completedFuture(null);

    BackgroundRowWriter(Consumer<ReportRow> sink) {
        this.sink = sink;
    }

    /** Throws {@link UncheckedIOException} once the sink has failed. */
    @Override
    public void accept(ReportRow row) {
        batch.add(row);
        if (batch.size() == BATCH) {
            submitBatch();
        }
    }

    /** Returns when every row is written. */
    void finish() {
        submitBatch();
        awaitWriting();
    }

    private void submitBatch() {
        awaitWriting();
        List<ReportRow> rows = batch;
        batch = new ArrayList<>(BATCH);
        writing = CompletableFuture.runAsync(() -> rows.forEach(sink), thread);
    }

    private void awaitWriting() {
        try {
            writing.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof UncheckedIOException cause ? cause : e;
        }
    }

    /** Waits for the batch in hand, so that the caller has the sink to itself again. */
    @Override
    public void close() {
        thread.shutdown();
        // A failure was thrown by accept or finish, or else the query's own is the one to tell.
        writing.exceptionally(failure -> null).join();
    }
}
