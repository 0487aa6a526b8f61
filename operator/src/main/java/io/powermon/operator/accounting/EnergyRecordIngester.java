package io.powermon.operator.accounting;

import io.powermon.api.Conditions;
import io.powermon.api.EnergyRecord;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.Receipt;
import io.powermon.ledger.ingest.LedgerWriter;
import io.powermon.ledger.ingest.ReceivedRecord;
import io.powermon.operator.accounting.model.Backlog;
import io.powermon.operator.controller.node.Receipts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the agents' EnergyRecords to the ledger, and passes the receipts on to the node pass. It remembers only which
 * nodes have a record waiting, and fetches each when its turn comes, so a backlog stays in etcd.
 */
final class EnergyRecordIngester {
    private static final Logger LOG = LoggerFactory.getLogger(EnergyRecordIngester.class);

    private static final int LINES_PER_PASS = 10_000;

    private final AccountingClient client;

    private final Ledger ledger;
    private final Receipts receipts;
    private final ClusterClocks clocks;
    private final int recordsPerPass;
    private final Backlog<Receipt> waiting = new Backlog<>(Integer.MAX_VALUE); // one for each node
    private final Map<String, String> unreadable = new ConcurrentHashMap<>();

    EnergyRecordIngester(
            AccountingClient client, Ledger ledger, Receipts receipts, ClusterClocks clocks, int recordsPerPass) {

        this.client = client;

        this.ledger = ledger;
        this.receipts = receipts;
        this.clocks = clocks;
        this.recordsPerPass = recordsPerPass;
    }

    /** Call it before a new list, which will not show the records that were deleted since the last watch. */
    void forgetUnreadable() {
        unreadable.clear();
    }

    /** Any thread may call it. */
    void onRecord(EnergyRecord record) {
        String node = record.getMetadata().getName();
        Optional<String> problem = whyUnreadable(record);
        if (problem.isPresent()) {
            LOG.warn("node {} keeps its energy: {}", node, problem.get());
            unreadable.put(node, Conditions.shortened(problem.get()));
            return;
        }
        unreadable.remove(node);
        if (!receipts.isCommitted(node, record.getSpec().receipt())) {
            waiting.offer(node, record.getSpec().receipt());
        }
    }

    void onRecordDeleted(String node) {
        unreadable.remove(node);
    }

    static Optional<String> whyUnreadable(EnergyRecord record) {
        if (record.getSpec() == null) {
            return Optional.of("its EnergyRecord cannot be read; upgrade the operator if the agent is newer: "
                    + record.unreadableSpec().orElse("it has no spec"));
        }
        // No agent sends an empty record, but that is what an outdated CRD may leave of another format.
        return record.getSpec().periods().isEmpty()
                ? Optional.of(
                        "its EnergyRecord shows no periods; upgrade the CRDs and the operator if the agent is newer")
                : Optional.empty();
    }

    /** The cause and the remedy, by node. */
    Map<String, String> unreadable() {
        return unreadable;
    }

    /** A receipt goes out only after the commit. Returns whether anything was written. */
    boolean ingest() {
        Map<String, Receipt> batch = waiting.oldest(recordsPerPass);
        List<ReceivedRecord> received = new ArrayList<>();
        Map<String, Receipt> taken = new HashMap<>();
        int lines = 0;
        for (String node : batch.keySet()) {
            if (lines > LINES_PER_PASS) {
                break;
            }
            taken.put(node, batch.get(node));
            EnergyRecord current = client.energyRecord(node).orElse(null);
            if (current != null && whyUnreadable(current).isEmpty()) {
                received.add(new ReceivedRecord(node, client.hasGpus(node), current.getSpec(), clocks.offsetOf(node)));
                lines += current.getSpec().periods().stream()
                        .mapToInt(Period::lines)
                        .sum();
            }
        }
        if (!received.isEmpty()) {
            ledger.write(sql -> LedgerWriter.ingest(sql, received, ledger.zone(), ledger.labels(), ledger.now()))
                    .forEach(receipts::committed);
        }
        waiting.done(taken);
        return !received.isEmpty();
    }
}
