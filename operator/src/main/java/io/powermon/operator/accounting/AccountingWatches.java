package io.powermon.operator.accounting;

import static java.util.Objects.requireNonNull;

import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps accounting's watches running on the leader, and lists again when they may have missed something. */
final class AccountingWatches {
    private final AccountingClient client;
    private final OwnerWatch owners;
    private final EnergyRecordIngester ingester;
    private final Periodic relist;
    private AccountingClient.@Nullable Watches watches;

    AccountingWatches(AccountingClient client, OwnerWatch owners, EnergyRecordIngester ingester, OperatorClock clock) {
        this.client = client;
        this.owners = owners;
        this.ingester = ingester;
        relist = new Periodic(clock, Duration.ofDays(1));
    }

    /** Does nothing while they run. */
    void start() {
        if (watches == null) {
            ingester.forgetUnreadable();
            watches = client.watch(owners::onWorkload, ingester::onRecord, ingester::onRecordDeleted);
            relist.done();
        }
    }

    /** Writes the owners that were seen. Returns whether the ledger now has them all, so that energy may follow. */
    boolean flushOwners() throws SQLException {
        AccountingClient.Watches running = requireNonNull(watches, "not started");
        boolean current = running.areCurrent(); // asked first, since a list may end during the flush
        if (!owners.flush() || relist.isDue() || running.hasOneStopped()) {
            stop();
            return false;
        }
        return current;
    }

    void stop() {
        if (watches != null) {
            watches.stop();
            watches = null;
        }
    }
}
