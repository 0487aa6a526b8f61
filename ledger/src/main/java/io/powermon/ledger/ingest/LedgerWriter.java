package io.powermon.ledger.ingest;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.api.Scope;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds deliveries to every series at once, so that all groupings and both grains always have the same sum. */
public final class LedgerWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerWriter.class);

    private final Sql sql;
    private final long now;
    private final RetentionBounds horizons;
    private final Days days;
    private final EnergyRows rows = new EnergyRows();
    private final JobTotals.Additions jobs = new JobTotals.Additions();

    private LedgerWriter(Sql sql, ZoneId zone, Instant now) throws SQLException {
        this.sql = sql;
        this.now = now.getEpochSecond();
        horizons = RetentionBounds.read(sql);
        days = Days.read(sql, zone);
    }

    /** Returns the receipts by node. A period that is in already changes nothing. */
    public static Map<String, Receipt> post(Sql sql, List<ReceivedRecord> deliveries, ZoneId zone, Instant now)
            throws SQLException {
        var posting = new LedgerWriter(sql, zone, now);
        Owners owners = Owners.of(
                sql,
                deliveries.stream()
                        .flatMap(delivery -> delivery.content().periods().stream())
                        .flatMap(period -> period.pods().stream())
                        .map(PodShare::uid)
                        .collect(toSet()));
        Map<String, Receipt> receipts = new HashMap<>();
        for (ReceivedRecord delivery : deliveries) {
            receipts.put(delivery.node(), posting.add(delivery, owners));
        }
        posting.rows.write(sql);
        posting.jobs.write(sql, posting.now);
        return receipts;
    }

    private Receipt add(ReceivedRecord delivery, Owners owners) throws SQLException {
        String node = delivery.node();
        String epoch = GroupKey.storable(delivery.content().epoch());
        long last = sql.number("SELECT last_sequence FROM receipts WHERE node = ? AND epoch = ?", node, epoch)
                .orElse(0L);
        var timeline = new NodeTimeline(
                delivery.clockOffset(),
                sql.number("SELECT MAX(recorded_until) FROM receipts WHERE node = ?", node)
                        .orElse(0L),
                horizons,
                now);
        for (Period period : delivery.content().periods().stream()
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
            add(delivery, period, placement.quarter(), owners);
        }
        sql.update("""
                INSERT INTO receipts VALUES (?, ?, ?, ?) ON CONFLICT (node, epoch) DO UPDATE
                SET last_sequence = excluded.last_sequence, recorded_until = excluded.recorded_until
                WHERE excluded.last_sequence > receipts.last_sequence""", node, epoch, last, timeline.recordedUntil());
        return new Receipt(delivery.content().epoch(), last);
    }

    private void setAside(String node, Period period, String fault, Owners owners) throws SQLException {
        String reason = "its period %d is set aside, because %s".formatted(period.sequence(), fault);
        LOG.warn("node {}: {}", node, reason);
        NodeProblems.setAside(sql, node, reason, period, now);
        for (PodShare pod : period.pods()) {
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, new Sums(0, 0, 0, Sums.PARTIAL), pod));
        }
    }

    private void add(ReceivedRecord delivery, Period period, long quarter, Owners owners) throws SQLException {
        long day = days.store(sql, quarter).starts();
        int flags = (period.scope() == Scope.Node ? Sums.WHOLE_NODE : 0)
                | (period.scope() == Scope.CpuAndMemory ? Sums.CPU_AND_MEMORY : 0)
                | (period.gpus() || delivery.gpus() ? Sums.GPUS : 0);
        Function<Share, Sums> sums = share -> new Sums(share.activeJoules(), share.idleJoules(), 0, flags);
        BiConsumer<GroupKey, Sums> credit = (subject, energy) -> credit(subject, quarter, day, energy);
        BiConsumer<GroupKey, Share> charge = (workload, share) -> {
            credit.accept(workload, sums.apply(share));
            credit.accept(GroupKey.of(Dimension.namespace, workload.names().get(0)), sums.apply(share));
        };

        Sums whole = period.shares().map(sums).reduce(new Sums(0, 0, period.measuredMillis(), flags), Sums::plus);
        credit.accept(GroupKey.of(Dimension.node, delivery.node()), whole);
        credit.accept(GroupKey.of(Dimension.monitor, period.monitor()), whole);
        Map.of(GroupKey.SYSTEM, period.system(), GroupKey.UNASSIGNED, period.unassigned())
                .forEach((name, share) -> {
                    if (share.joules() > 0) {
                        charge.accept(GroupKey.overhead(Dimension.workload, name), share);
                    }
                });
        for (PodShare pod : period.pods()) {
            if (period.scope() != null || pod.share().joules() > 0) {
                charge.accept(owners.workloadOf(pod), pod.share());
            }
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, sums.apply(pod.share()), pod));
        }
    }

    private void credit(GroupKey subject, long quarter, long day, Sums energy) {
        rows.addToDay(subject, day, energy);
        if (quarter >= horizons.quartersSince()) {
            rows.addToQuarter(subject, quarter, energy);
        }
    }
}
