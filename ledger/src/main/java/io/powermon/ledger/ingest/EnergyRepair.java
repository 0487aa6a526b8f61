package io.powermon.ledger.ingest;

import io.powermon.api.Api;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Sums;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes impossible energy out of a ledger whose operator did not check periods. The sums no longer tell it from the true
 * energy in the same row, so each such row is set aside whole. What the other groupings still prove of it is put back,
 * as unassigned where it was a tenant's.
 */
public final class EnergyRepair {
    private static final Logger LOG = LoggerFactory.getLogger(EnergyRepair.class);

    /** Twice the limit, so that no run of periods that passed {@link PeriodCheck} reaches it. */
    private static final long WATTS = 2L * Api.MAX_NODE_WATTS;

    private final Sql sql;
    private final boolean quarter;
    private final long starts;
    private final long day;
    private final long seconds;

    private record Row(GroupKey subject, Sums sums) {}

    /** One grouping's rows, with those that cannot be true apart. */
    private static final class Grouping {
        private final List<Row> impossible = new ArrayList<>();
        private Sums rest = Sums.NONE;

        void add(Row row, boolean possible) {
            if (possible) {
                rest = rest.plus(row.sums);
            } else {
                impossible.add(row);
            }
        }
    }

    private EnergyRepair(Sql sql, boolean quarter, long starts, Days.Day day) {
        this.sql = sql;
        this.quarter = quarter;
        this.starts = starts;
        this.day = day.starts();
        seconds = quarter ? RetentionBounds.QUARTER_SECONDS : day.ends() - day.starts();
    }

    /** It reads every row of every node, so it is for the start of an operator. */
    public static void apply(Sql sql, ZoneId zone, Instant now) throws SQLException {
        Days days = Days.read(sql, zone);
        // Quarter hours first: their days are corrected with them, and so lose less.
        for (boolean quarter : List.of(true, false)) {
            List<Long> suspects = new ArrayList<>();
            sql.query(
                    "SELECT DISTINCT starts FROM energy WHERE series = ? AND active > ? - idle",
                    row -> suspects.add(row.getLong(1)),
                    quarter ? Dimension.node.quarterSeries() : Dimension.node.daySeries(),
                    WATTS * (quarter ? 1 : 4 * 23) * RetentionBounds.QUARTER_SECONDS);
            for (long starts : suspects) {
                new EnergyRepair(sql, quarter, starts, days.at(starts)).repair(now.getEpochSecond());
            }
        }
    }

    private void repair(long now) throws SQLException {
        var nodes = new Grouping();
        // A backlog that was filed under its arrival has more measured time than its quarter hour.
        read(
                Dimension.node,
                (row, joules) ->
                        nodes.add(row, joules <= WATTS * Math.max((double) seconds, row.sums.measuredMillis() / 1e3)));
        if (nodes.impossible.isEmpty()) {
            return;
        }
        long most = nodes.rest.joules() + nodes.impossible.size() * WATTS * seconds;
        Map<Dimension, Grouping> groupings = new EnumMap<>(Map.of(Dimension.node, nodes));
        for (Dimension dimension : List.of(Dimension.namespace, Dimension.workload, Dimension.monitor)) {
            var grouping = new Grouping();
            read(dimension, (row, joules) -> grouping.add(row, grouping.rest.joules() + joules <= most));
            groupings.put(dimension, grouping);
        }
        Sums proven = new Sums(
                groupings.values().stream()
                        .mapToLong(each -> each.rest.activeJoules())
                        .max()
                        .orElseThrow(),
                groupings.values().stream()
                        .mapToLong(each -> each.rest.idleJoules())
                        .max()
                        .orElseThrow(),
                nodes.rest.measuredMillis(),
                nodes.impossible.get(0).sums.flags());
        Map<GroupKey, Sums> changes = new LinkedHashMap<>();
        groupings.forEach((dimension, grouping) -> correct(dimension, grouping, proven, changes));
        write(changes);

        List<Row> removed = groupings.values().stream()
                .flatMap(each -> each.impossible.stream())
                .toList();
        for (Row row : nodes.impossible) {
            String node = row.subject.names().get(0);
            String reason = "the ledger held impossible energy from it at %s, which is set aside"
                    .formatted(Instant.ofEpochSecond(starts));
            LOG.warn("node {}: {}", node, reason);
            NodeProblems.setAside(sql, node, reason, removed, now);
        }
    }

    private static void correct(Dimension dimension, Grouping grouping, Sums proven, Map<GroupKey, Sums> changes) {
        grouping.impossible.forEach(row -> changes.put(row.subject, Sums.NONE.minus(row.sums)));
        Sums missing = proven.minus(grouping.rest);
        if (!dimension.isOfNodes()) {
            changes.merge(
                    GroupKey.overhead(dimension, GroupKey.UNASSIGNED),
                    new Sums(missing.activeJoules(), missing.idleJoules(), 0, missing.flags()),
                    Sums::plus);
        } else if (!grouping.impossible.isEmpty()) {
            changes.merge(grouping.impossible.get(0).subject, missing, Sums::plus);
        }
    }

    private interface RowHandler {
        /** {@code joules} is a double, since the row's total may not fit a long. */
        void accept(Row row, double joules);
    }

    /** Smallest first. */
    private void read(Dimension dimension, RowHandler handler) throws SQLException {
        sql.query(
                """
                SELECT label, active, idle, measured, flags FROM energy CROSS JOIN subjects
                WHERE id = subject AND series = ? AND starts = ? ORDER BY active / 2 + idle / 2""",
                row -> handler.accept(rowIn(row, dimension), row.getDouble(2) + row.getDouble(3)),
                quarter ? dimension.quarterSeries() : dimension.daySeries(),
                starts);
    }

    private static Row rowIn(ResultSet row, Dimension dimension) throws SQLException {
        return new Row(
                new GroupKey(dimension, GroupKey.namesIn(row.getString(1))),
                new Sums(row.getLong(2), row.getLong(3), row.getLong(4), row.getInt(5)));
    }

    private void write(Map<GroupKey, Sums> changes) throws SQLException {
        var additions = new EnergyRows();
        changes.forEach((subject, change) -> {
            if (change.activeJoules() != 0 || change.idleJoules() != 0 || change.measuredMillis() != 0) {
                additions.addToDay(subject, day, change);
                if (quarter) {
                    additions.addToQuarter(subject, starts, change);
                }
            }
        });
        additions.write(sql);
    }
}
