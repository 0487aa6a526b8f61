package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.powermon.api.EnergyRecord;
import io.powermon.ledger.db.schema.Span;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps accounting's watches running on the leader, and lists again when they may have missed something. */
final class AccountingWatches implements AccountingClient.Listener {
    private final AccountingClient client;
    private final Ledger ledger;
    private final OwnerWatch owners;
    private final SpanWatch spans;
    private final EnergyRecordIngester ingester;
    private final Periodic relist;
    private AccountingClient.@Nullable Watches watches;

    /** When each list began, by the prefix of its objects, until all of it is in the ledger. */
    private final Map<String, Instant> listings = new ConcurrentHashMap<>();

    AccountingWatches(
            AccountingClient client,
            Ledger ledger,
            OwnerWatch owners,
            EnergyRecordIngester ingester,
            OperatorClock clock) {
        this.client = client;
        this.ledger = ledger;
        this.owners = owners;
        this.ingester = ingester;
        spans = new SpanWatch(ledger);
        relist = new Periodic(clock, Duration.ofDays(1));
    }

    @Override
    public boolean hasRoom() {
        return owners.hasRoom() && spans.hasRoom();
    }

    @Override
    public void onListBegun(String prefix) {
        listings.put(prefix, ledger.now());
    }

    @Override
    public void onObject(HasMetadata object) {
        owners.onWorkload(object);
        spans.onSeen(object);
    }

    @Override
    public void onObjectDeleted(String object) {
        spans.onDeleted(object);
    }

    @Override
    public void onRecord(EnergyRecord record) {
        ingester.onRecord(record);
    }

    @Override
    public void onRecordDeleted(String node) {
        ingester.onRecordDeleted(node);
    }

    /** Does nothing while they run. */
    void start() {
        if (watches == null) {
            ingester.forgetUnreadable();
            spans.forgetDeletions();
            boolean namespaces = !ledger.labels().ofPods().isEmpty();
            if (!namespaces) {
                onListBegun(Span.NAMESPACE); // ends their spans, if they were watched before
            }
            watches = client.watch(namespaces, this);
            relist.done();
        }
    }

    /** Writes the objects that were seen. Returns whether the ledger now has them all, so that energy may follow. */
    boolean flush() {
        AccountingClient.Watches running = watches;
        if (running == null) {
            return false;
        }
        // Both are asked first, since a list may begin or end during the flush.
        Map<String, Instant> begun = Map.copyOf(listings);
        boolean current = running.areCurrent();
        boolean allOwners = owners.flush();
        if (!spans.flush() || !allOwners || relist.isDue() || running.hasOneStopped()) {
            stop();
            return false;
        }
        if (!current) {
            return false;
        }
        for (Map.Entry<String, Instant> list : begun.entrySet()) {
            spans.endUnseen(list.getKey(), list.getValue());
            listings.remove(list.getKey(), list.getValue());
        }
        return listings.isEmpty();
    }

    void stop() {
        if (watches != null) {
            watches.stop();
            watches = null;
        }
    }
}
