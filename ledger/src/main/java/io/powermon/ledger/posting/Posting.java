package io.powermon.ledger.posting;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Receipt;
import io.powermon.api.Scope;
import io.powermon.ledger.schema.Days;
import io.powermon.ledger.schema.Dimension;
import io.powermon.ledger.schema.Horizons;
import io.powermon.ledger.schema.Subject;
import io.powermon.ledger.schema.Sums;
import io.powermon.ledger.sql.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds deliveries to every series at once, so that all groupings and both grains always have the same sum. */
public final class Posting {
    private static final Logger LOG = LoggerFactory.getLogger(Posting.class);

    /** A megawatt for a year. More is no node's, and could overflow a sum. */
    private static final long MOST_JOULES = 31_536_000_000_000L;

    private static final long MOST_MEASURED_MILLIS = 2 * EnergyRecordSpec.QUARTER.toMillis();

    private final Sql sql;
    private final long now;
    private final Horizons horizons;
    private final Days days;
    private final Map<Cell, Sums> cells = new HashMap<>();
    private final Map<Subject, Long> lastDays = new LinkedHashMap<>();
    private final JobTotals.Additions jobs = new JobTotals.Additions();

    private record Cell(int series, long starts, Subject subject) {}

    private Posting(Sql sql, ZoneId zone, Instant now) throws SQLException {
        this.sql = sql;
        this.now = now.getEpochSecond();
        horizons = Horizons.read(sql);
        days = Days.read(sql, zone);
    }

    /** Returns the receipts by node. A period that is in already changes nothing. */
    public static Map<String, Receipt> post(Sql sql, List<Delivery> deliveries, ZoneId zone, Instant now)
            throws SQLException {
        var posting = new Posting(sql, zone, now);
        Owners owners = Owners.of(
                sql,
                deliveries.stream()
                        .flatMap(delivery -> delivery.content().periods().stream())
                        .flatMap(period -> period.pods().stream())
                        .map(PodShare::uid)
                        .collect(toSet()));
        Map<String, Receipt> receipts = new HashMap<>();
        for (Delivery delivery : deliveries) {
            receipts.put(delivery.node(), posting.add(delivery, owners));
        }
        posting.write();
        return receipts;
    }

    private Receipt add(Delivery delivery, Owners owners) throws SQLException {
        String epoch = Subject.storable(delivery.content().epoch());
        long last = sql.number(
                        "SELECT last_sequence FROM receipts WHERE node = ? AND epoch = ?", delivery.node(), epoch)
                .orElse(0L);
        long recordedUntil = 0;
        for (Period period : delivery.content().periods().stream()
                .sorted(comparingLong(Period::sequence))
                .toList()) {
            if (period.sequence() <= last) {
                continue;
            }
            last = period.sequence();
            if (period.shares()
                    .allMatch(share -> isPlausible(share.activeJoules()) && isPlausible(share.idleJoules()))) {
                recordedUntil = Math.min(now, believed(period.endTime()));
                add(delivery, period, owners);
            } else {
                LOG.warn("node {} sent impossible energy in period {}, which is left out", delivery.node(), last);
            }
        }
        sql.update("""
                INSERT INTO receipts VALUES (?, ?, ?, ?) ON CONFLICT (node, epoch) DO UPDATE
                SET last_sequence = excluded.last_sequence, recorded_until = excluded.recorded_until
                WHERE excluded.last_sequence > receipts.last_sequence""", delivery.node(), epoch, last, recordedUntil);
        return new Receipt(delivery.content().epoch(), last);
    }

    private static boolean isPlausible(long joules) {
        return joules >= 0 && joules <= MOST_JOULES;
    }

    /** From a node whose clock is far off, energy would land where no report looks. It is filed under now. */
    private long believed(String nodeTime) {
        return Api.instant(nodeTime)
                .map(Instant::getEpochSecond)
                .filter(second -> second >= Math.max(horizons.daysSince(), now - Retention.OLDEST_BELIEVED.toSeconds())
                        && second <= now + Horizons.QUARTER_SECONDS)
                .orElse(now);
    }

    private void add(Delivery delivery, Period period, Owners owners) throws SQLException {
        long quarter = Horizons.quarterOf(believed(period.startTime()));
        long day = days.store(sql, quarter).starts();
        int flags = (period.scope() == Scope.Node ? Sums.WHOLE_NODE : 0)
                | (period.scope() == Scope.CpuAndMemory ? Sums.CPU_AND_MEMORY : 0)
                | (period.gpus() || delivery.gpus() ? Sums.GPUS : 0);
        Function<Share, Sums> sums = share -> new Sums(share.activeJoules(), share.idleJoules(), 0, flags);
        BiConsumer<Subject, Sums> credit = (subject, energy) -> credit(subject, quarter, day, energy);
        BiConsumer<Subject, Share> charge = (workload, share) -> {
            credit.accept(workload, sums.apply(share));
            credit.accept(Subject.of(Dimension.namespace, workload.names().get(0)), sums.apply(share));
        };

        long measured = Math.max(0, Math.min(period.measuredMillis(), MOST_MEASURED_MILLIS));
        Sums whole = period.shares().map(sums).reduce(new Sums(0, 0, measured, flags), Sums::plus);
        credit.accept(Subject.of(Dimension.node, delivery.node()), whole);
        credit.accept(Subject.of(Dimension.monitor, period.monitor()), whole);
        Map.of(Subject.SYSTEM, period.system(), Subject.UNASSIGNED, period.unassigned())
                .forEach((name, share) -> {
                    if (share.joules() > 0) {
                        charge.accept(Subject.overhead(Dimension.workload, name), share);
                    }
                });
        for (PodShare pod : period.pods()) {
            if (period.scope() != null || pod.share().joules() > 0) {
                charge.accept(owners.workloadOf(pod), pod.share());
            }
            owners.jobOf(pod).ifPresent(job -> jobs.add(job, sums.apply(pod.share()), pod));
        }
    }

    private void credit(Subject subject, long quarter, long day, Sums energy) {
        lastDays.merge(subject, day, Math::max);
        cells.merge(new Cell(subject.dimension().daySeries(), day, subject), energy, Sums::plus);
        if (quarter >= horizons.quartersSince()) {
            cells.merge(new Cell(subject.dimension().quarterSeries(), quarter, subject), energy, Sums::plus);
        }
    }

    private void write() throws SQLException {
        Map<Subject, Long> ids = Subjects.ids(sql, lastDays);
        sql.updateEach("""
                INSERT INTO energy VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (series, starts, subject) DO UPDATE
                SET active = energy.active + excluded.active, idle = energy.idle + excluded.idle,
                    measured = energy.measured + excluded.measured, flags = energy.flags | excluded.flags""", cells.entrySet(), entry -> {
            Cell cell = entry.getKey();
            Sums sums = entry.getValue();
            return Sql.row(
                    cell.series,
                    cell.starts,
                    ids.get(cell.subject),
                    sums.activeJoules(),
                    sums.idleJoules(),
                    sums.measuredMillis(),
                    sums.flags());
        });
        jobs.write(sql, now);
    }
}
