package io.powermon.operator.accounting;

import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.ledger.ingest.Memberships;
import io.powermon.ledger.ingest.NodeProblems;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.scheduling.OperatorClock;
import io.powermon.operator.scheduling.Periodic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the ledger which monitor each node has and the waiting EnergyRecords, and then updates what is read from
 * it: the nodes' problems, this month's totals and the Jobs' annotations.
 */
final class LedgerRecorder {
    private final Ledger ledger;
    private final EnergyRecordIngester ingester;
    private final MonthToDate month;
    private final @Nullable JobAnnotator annotator;
    private final Periodic membershipUpdate;
    private final Periodic annotation;
    private final Map<String, Sighting> unstored = new HashMap<>();
    private volatile Map<String, String> storedProblems = Map.of();
    private List<LedgerHealth.Gap> gaps = List.of();

    private record Sighting(Memberships.Membership membership, Instant last) {}

    /** {@code annotator} is null unless Jobs are annotated. */
    LedgerRecorder(
            Ledger ledger,
            EnergyRecordIngester ingester,
            MonthToDate month,
            @Nullable JobAnnotator annotator,
            OperatorClock clock) {
        this.ledger = ledger;
        this.ingester = ingester;
        this.month = month;
        this.annotator = annotator;
        membershipUpdate = new Periodic(clock, Duration.ofSeconds(10));
        annotation = new Periodic(clock, JobAnnotator.BATCH_PERIOD);
    }

    /** For while the ledger takes nothing, since a node may have left again before it does. */
    void remember(Fleet fleet) {
        Instant now = ledger.now();
        memberships(fleet)
                .forEach((node, membership) -> unstored.merge(
                        node, new Sighting(membership, now), (first, next) -> new Sighting(first.membership, now)));
    }

    /** {@code resuming} forces a write, so that a pass cannot succeed without reaching the database. */
    void record(Fleet fleet, boolean resuming) {
        boolean updateMemberships = membershipUpdate.isDue() || resuming;
        if (updateMemberships) {
            Map<String, Memberships.Membership> present = memberships(fleet);
            unstored.keySet().removeAll(present.keySet());
            ledger.change(sql -> {
                unstored.forEach((node, seen) -> Memberships.addPast(sql, node, seen.membership, seen.last));
                Memberships.update(sql, present, ledger.now());
            });
            unstored.clear();
            gaps = ledger.write(sql -> LedgerGaps.read(sql, ledger.labels(), ledger.zone(), ledger.now()));
            membershipUpdate.done();
        }
        boolean ingested = ingester.ingest();
        if (ingested || updateMemberships) {
            storedProblems = ledger.write(sql -> NodeProblems.current(sql, ledger.now()));
        }
        month.refresh(ingested);
        if (annotator != null && annotation.isDue()) {
            annotation.done();
            annotator.annotate();
        }
    }

    List<LedgerHealth.Gap> gaps() {
        return gaps;
    }

    /** By node. Any thread may call it. */
    Map<String, String> nodeProblems() {
        Map<String, String> problems = new HashMap<>(storedProblems);
        problems.putAll(ingester.unreadable());
        return problems;
    }

    private Map<String, Memberships.Membership> memberships(Fleet fleet) {
        Map<String, Memberships.Membership> byNode = new HashMap<>();
        for (NodeState node : fleet.nodes()) {
            String monitor = node.spec().monitor();
            NodePower power = node.nodePower();
            if (monitor != null && power != null) {
                byNode.put(
                        node.name(),
                        new Memberships.Membership(
                                monitor,
                                Api.instant(node.spec().joinTime()).orElseGet(ledger::now),
                                Api.instant(power.getMetadata().getCreationTimestamp())
                                        .orElse(Instant.EPOCH)));
            }
        }
        return byNode;
    }
}
