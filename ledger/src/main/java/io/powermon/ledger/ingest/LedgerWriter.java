package io.powermon.ledger.ingest;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.energy.Component;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Series;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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

    /** Where one component's energy in one period is stored. */
    private record Slot(Component component, long quarter, long day) {}

    private LedgerWriter(Sql sql, ZoneId zone, Instant now) throws SQLException {
        this.sql = sql;
        this.now = now.getEpochSecond();
        bounds = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
    }

    /** Returns the receipts by node. A period that the ledger already has changes nothing. */
    public static Map<String, Receipt> ingest(Sql sql, List<ReceivedRecord> records, ZoneId zone, Instant now)
            throws SQLException {
        var writer = new LedgerWriter(sql, zone, now);
        Owners owners = Owners.of(
                sql,
                records.stream()
                        .flatMap(record -> record.content().periods().stream())
                        .flatMap(period -> period.pods().stream())
                        .map(PodShare::uid)
                        .collect(toSet()));
        Map<String, Receipt> receipts = new HashMap<>();
        for (ReceivedRecord record : records) {
            receipts.put(record.node(), writer.addRecord(record, owners));
        }
        writer.rows.write(sql);
        writer.jobs.write(sql, writer.now);
        return receipts;
    }

    private Receipt addRecord(ReceivedRecord record, Owners owners) throws SQLException {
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
                .sorted(comparingLong(Period::sequence))
                .toList()) {
            if (period.sequence() <= last) {
                continue;
            }
            if (PeriodCheck.hasUsableSequence(period)) {
                last = period.sequence();
            }
            Optional<String> fault = PeriodCheck.faultOf(period);
            if (fault.isPresent()) {
                setAside(node, period, fault.get(), owners);
                timeline.skip(period);
                continue;
            }
            NodeTimeline.Placement placement = timeline.place(period);
            if (placement.problem().isPresent()) {
                NodeProblems.wrongClock(sql, node, placement.problem().get(), now);
            }
            addPeriod(record, period, placement.quarter(), owners);
        }
        sql.update("""
                INSERT INTO receipts VALUES (?, ?, ?, ?) ON CONFLICT (node, epoch) DO UPDATE
                SET last_sequence = excluded.last_sequence, recorded_until = excluded.recorded_until
                WHERE excluded.last_sequence > receipts.last_sequence""", node, epoch, last, timeline.recordedUntil());
        return new Receipt(record.content().epoch(), last);
    }

    private void setAside(String node, Period period, String fault, Owners owners) throws SQLException {
        String reason = "its period %d is set aside, because %s".formatted(period.sequence(), fault);
        LOG.warn("node {}: {}", node, reason);
        NodeProblems.setAside(sql, node, reason, period, now);
        for (PodShare pod : period.pods()) {
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, new Sums(0, 0, 0, Sums.PARTIAL), pod));
        }
    }

    private void addPeriod(ReceivedRecord record, Period period, long quarter, Owners owners) throws SQLException {
        long day = days.store(sql, quarter).starts();
        int flags = Sums.flagsOf(period.scope(), period.gpus() || record.gpus());
        for (Component component : Series.COMPONENTS) {
            var slot = new Slot(component, quarter, day);
            Function<Share, Sums> energyOf = share -> partOf(component, share, flags);

            Sums whole =
                    period.shares().map(energyOf).reduce(new Sums(0, 0, period.measuredMillis(), flags), Sums::plus);
            add(slot, GroupKey.of(Dimension.node, record.node()), whole);
            add(slot, GroupKey.of(Dimension.monitor, period.monitor()), whole);
            Map.of(GroupKey.SYSTEM, period.system(), GroupKey.UNASSIGNED, period.unassigned())
                    .forEach((name, share) -> {
                        if (share.joules() > 0) {
                            addToWorkload(slot, GroupKey.overhead(Dimension.workload, name), energyOf.apply(share));
                        }
                    });
            for (PodShare pod : period.pods()) {
                if (period.scope() != null || pod.share().joules() > 0) {
                    addToWorkload(slot, owners.workloadOf(pod), energyOf.apply(pod.share()));
                }
            }
        }
        for (PodShare pod : period.pods()) {
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, partOf(Component.Node, pod.share(), flags), pod));
        }
    }

    /** The part of a share that goes into a component's series. */
    private static Sums partOf(Component component, Share share, int flags) {
        return switch (component) {
            case Node -> new Sums(share.activeJoules(), share.idleJoules(), 0, flags);
            case CpuAndMemory -> throw new IllegalArgumentException("the ledger has no series for " + component);
        };
    }

    /** And to the workload's namespace. */
    private void addToWorkload(Slot slot, GroupKey workload, Sums energy) {
        add(slot, workload, energy);
        add(slot, GroupKey.of(Dimension.namespace, workload.names().get(0)), energy);
    }

    private void add(Slot slot, GroupKey group, Sums energy) {
        rows.addToDay(slot.component, group, slot.day, energy);
        if (slot.quarter >= bounds.quartersSince()) {
            rows.addToQuarter(slot.component, group, slot.quarter, energy);
        }
    }
}
