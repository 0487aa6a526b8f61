package io.powermon.operator.web;

import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerException;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.operator.accounting.Ledger;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.JdbiException;

/** Checks on a second connection whether the database answers, to tell a dead database from a slow query. */
final class DatabaseProbe {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final Ledger ledger;
    private final Executor threads;
    private CompletableFuture<Optional<JdbiException>> latest = CompletableFuture.completedFuture(Optional.empty());

    DatabaseProbe(Ledger ledger, Executor threads) {
        this.ledger = ledger;
        this.threads = threads;
    }

    /** Gives the failure, if any, within seconds. Callers share the attempt that is under way. */
    synchronized CompletableFuture<Optional<JdbiException>> check() {
        if (latest.isDone()) {
            latest = CompletableFuture.supplyAsync(this::attempt, threads);
        }
        return latest;
    }

    private Optional<JdbiException> attempt() {
        try {
            ledger.ping();
            return Optional.empty();
        } catch (JdbiException e) {
            return Optional.of(e);
        } catch (RuntimeException | LinkageError e) {
            return Optional.of(new LedgerException(e.toString()));
        }
    }

    /** Aborts the reader if the database stops answering before {@code ended} completes. */
    void watch(LedgerSnapshot reader, CompletableFuture<?> ended) {
        CompletableFuture.delayedExecutor(PERIOD.toSeconds(), TimeUnit.SECONDS, threads)
                .execute(() -> {
                    if (ended.isDone()) {
                        return;
                    }
                    if (check().join().filter(Database::isUnreachable).isPresent()) {
                        reader.abort();
                    } else {
                        watch(reader, ended);
                    }
                });
    }
}
