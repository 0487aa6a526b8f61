package io.powermon.ledger.ingest;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.Receipt;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.EnergyPart;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds the periods of EnergyRecords to the ledger, each once, and returns the receipts. A period goes into every series
 * in one transaction, so all dimensions and both grains have the same sum.
 */
public final class LedgerWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerWriter.class);

    private final Sql sql;
    private final long now;
    private final RetentionBounds bounds;
    private final Days days;
    private final EnergyRows rows = new EnergyRows();
    private final JobTotals.Additions jobs = new JobTotals.Additions();

    private final Owners owners = new Owners();
    private final List<PlacedPeriod> placed = new ArrayList<>();

    private LedgerWriter(Sql sql, ZoneId zone, Instant now) throws SQLException {
        this.sql = sql;
        this.now = now.getEpochSecond();
        bounds = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
    }

    /** Returns the receipts by node. A period that the ledger already has changes nothing. */
    public static Map<String, Receipt> ingest(
            Sql sql, List<ReceivedRecord> records, ZoneId zone, StoredLabels labels, Instant now) throws SQLException {
        var writer = new LedgerWriter(sql, zone, now);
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
        writer.rows.write(sql);
        writer.jobs.write(sql, writer.now);
        new Allocator(sql, zone, labels, writer.days, writer.bounds).write(writer.placed, writer.owners);
        return receipts;
    }

    private Receipt addRecord(ReceivedRecord record) throws SQLException {
        String node = record.node();
        String epoch = GroupKey.storable(record.content().epoch());
        long last = sql.number("SELECT last_sequence FROM receipts WHERE node = ? AND epoch = ?", node, epoch)
                .orElse(0L);
        var timeline = new NodeTimeline(
                record.clockOffset(),
                sql.number("SELECT MAX(recorded_until) FROM receipts WHERE node = ?", node)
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
            addPeriod(PlacedPeriod.of(record, period, placement, owners));
        }
        sql.update("""
                INSERT INTO receipts VALUES (?, ?, ?, ?) ON CONFLICT (node, epoch) DO UPDATE
                SET last_sequence = excluded.last_sequence, recorded_until = excluded.recorded_until
                WHERE excluded.last_sequence > receipts.last_sequence""", node, epoch, last, timeline.recordedUntil());
        return new Receipt(record.content().epoch(), last);
    }

    private void setAside(String node, Period period, String fault) throws SQLException {
        String reason = "its period %d is set aside, because %s".formatted(period.sequenceNumber(), fault);
        LOG.warn("node {}: {}", node, reason);
        NodeProblems.setAside(sql, node, reason, period, now);
        for (PodShare pod : period.pods()) {
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, new Sums(0, 0, 0, Sums.PARTIAL), Sums.NONE, pod));
        }
    }

    private void addPeriod(PlacedPeriod period) throws SQLException {
        placed.add(period);
        long quarter = period.quarter();
        long day = days.store(sql, quarter).starts();
        List<GroupKey> ofNode =
                List.of(GroupKey.of(Dimension.node, period.node()), GroupKey.of(Dimension.monitor, period.monitor()));
        ofNode.forEach(group -> add(group, quarter, day, period.total()));
        for (PlacedPeriod.Line line : period.lines()) {
            Usage usage = line.usage();
            List<GroupKey> ofLine = List.of(
                    line.workload(),
                    GroupKey.of(Dimension.namespace, line.workload().names().get(0)));
            if (line.isStored()) {
                ofLine.forEach(group -> add(group, quarter, day, usage));
            }
            if (line.unusedGpuJoules() > 0) {
                var unused = new Sums(line.unusedGpuJoules(), 0, 0, usage.gpu().flags());
                Stream.concat(ofLine.stream(), ofNode.stream())
                        .forEach(group -> add(EnergyPart.UNUSED_GPUS, group, quarter, day, unused));
            }
            PodShare pod = line.pod();
            if (pod != null) {
                owners.jobOf(pod).ifPresent(job -> jobs.add(job, usage.energy(), usage.gpu(), pod));
            }
        }
    }

    private void add(GroupKey group, long quarter, long day, Usage usage) {
        add(EnergyPart.ALL, group, quarter, day, usage.energy());
        if (usage.gpu().joules() > 0) {
            add(EnergyPart.GPUS, group, quarter, day, usage.gpu());
        }
    }

    private void add(EnergyPart part, GroupKey group, long quarter, long day, Sums energy) {
        rows.addToDay(part, group, day, energy);
        if (quarter >= bounds.quartersSince()) {
            rows.addToQuarter(part, group, quarter, energy);
        }
    }
}
