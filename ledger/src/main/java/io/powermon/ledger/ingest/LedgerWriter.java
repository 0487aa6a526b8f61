package io.powermon.ledger.ingest;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.Receipt;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.Sums;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds the periods of EnergyRecords to the ledger, each once, and returns the receipts. A period goes into every table of
 * energy in one transaction, so all groupings and grains have the same sum.
 */
public final class LedgerWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerWriter.class);

    private final Handle sql;
    private final long now;
    private final RetentionBounds bounds;
    private final JobTotals.Growth jobs = new JobTotals.Growth();
    private final Owners owners = new Owners();
    private final List<PlacedPeriod> placed = new ArrayList<>();

    private LedgerWriter(Handle sql, Instant now) {
        this.sql = sql;
        this.now = now.getEpochSecond();
        bounds = RetentionBounds.read(sql);
    }

    /** Returns the receipts by node. A period that the ledger already has changes nothing. */
    public static Map<String, Receipt> ingest(
            Handle sql, List<ReceivedRecord> records, ZoneId zone, StoredLabels labels, Instant now) {
        var writer = new LedgerWriter(sql, now);
        writer.owners.load(
                sql,
                records.stream()
                        .flatMap(record -> record.content().periods().stream())
                        .flatMap(period -> period.pods().stream())
                        .map(PodShare::uid)
                        .collect(toSet()));
        Map<String, Receipt> receipts = new HashMap<>();
        for (ReceivedRecord record : records) {
            receipts.put(record.node(), writer.addRecord(record));
        }
        new Allocator(sql, zone, labels, writer.bounds, writer.jobs).write(writer.placed, writer.owners);
        writer.jobs.write(sql, writer.now);
        return receipts;
    }

    private Receipt addRecord(ReceivedRecord record) {
        String node = record.node();
        String epoch = Names.storable(record.content().epoch());
        long last = Sql.number(
                        sql.select("SELECT last_sequence FROM receipts WHERE node = ? AND epoch = ?", node, epoch))
                .orElse(0L);
        var timeline = new NodeTimeline(
                record.clockOffset(),
                Sql.number(sql.select("SELECT MAX(recorded_until) FROM receipts WHERE node = ?", node))
                        .orElse(0L),
                bounds,
                now);
        for (Period period : record.content().periods().stream()
                .sorted(comparingLong(Period::sequenceNumber))
                .toList()) {
            if (period.sequenceNumber() <= last) {
                continue;
            }
            if (PeriodCheck.hasUsableSequence(period)) {
                last = period.sequenceNumber();
            }
            Optional<String> fault = PeriodCheck.faultOf(period);
            if (fault.isPresent()) {
                setAside(node, period, fault.get());
                timeline.skip(period);
                continue;
            }
            NodeTimeline.Placement placement = timeline.place(period);
            if (placement.problem().isPresent()) {
                NodeProblems.wrongClock(sql, node, placement.problem().get(), now);
            }
            addPeriod(PlacedPeriod.of(record, period, placement.time(), filingOf(placement.time()), owners));
        }
        sql.execute("""
                INSERT INTO receipts (node, epoch, last_sequence, recorded_until) VALUES (?, ?, ?, ?)
                ON CONFLICT (node, epoch) DO UPDATE SET last_sequence = excluded.last_sequence, recorded_until = excluded.recorded_until
                WHERE excluded.last_sequence > receipts.last_sequence""", node, epoch, last, timeline.recordedUntil());
        return new Receipt(record.content().epoch(), last);
    }

    private BucketIds.Filing filingOf(Interval time) {
        boolean isLate = time.starts() < bounds.closedUntil();
        return new BucketIds.Filing(
                RetentionBounds.quarterOf(isLate ? Math.max(now, bounds.closedUntil()) : time.starts()), isLate);
    }

    private void setAside(String node, Period period, String fault) {
        String reason = "its period %d is set aside, because %s".formatted(period.sequenceNumber(), fault);
        LOG.warn("node {}: {}", node, reason);
        NodeProblems.setAside(sql, node, reason, period, now);
        for (PodShare pod : period.pods()) {
            owners.jobOf(pod.uid()).ifPresent(job -> jobs.add(job, new Sums(0, 0, 0, Sums.PARTIAL), Sums.NONE, pod));
        }
    }

    private void addPeriod(PlacedPeriod period) {
        placed.add(period);
        for (PlacedPeriod.Line line : period.lines()) {
            PodShare pod = line.pod();
            if (pod != null) {
                owners.jobOf(pod.uid())
                        .ifPresent(job -> jobs.add(
                                job, line.usage().energy(), line.usage().gpu(), pod));
            }
        }
    }
}
