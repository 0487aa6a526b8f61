package io.powermon.ledger.query;

import io.powermon.energy.Component;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Sums;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Gives a report's rows for one range, from one snapshot: each group's energy, with its coverage. Memory grows with the
 * number of nodes, and never with the number of rows.
 */
public final class Report {
    private final ReportSums sums;
    private final Map<String, Sums> nodes;
    private final NodeCoverage coverage;
    private final Sums total;

    public Report(Sql snapshot, Instant from, Instant to, ZoneId zone, Instant now) throws SQLException, BadRequest {
        sums = new ReportSums(snapshot, from, to, zone, now);
        nodes = energyByName(Dimension.node);
        coverage = NodeCoverage.read(snapshot, sums.range(), sums.opened(), nodes, now);
        total = sums.total(Component.Node);
    }

    public Instant from() {
        return Instant.ofEpochSecond(sums.range().from());
    }

    public Instant to() {
        return Instant.ofEpochSecond(sums.range().to());
    }

    /** What the rows add up to, in every dimension. */
    public ReportRow total() {
        return new ReportRow(List.of(), total, coverage.ofCluster());
    }

    /** Workloads come in no particular order, and all else by name. */
    public void rows(Dimension by, ReportRequest.Idle idle, Consumer<ReportRow> sink) throws SQLException {
        if (by.isOfNodes()) {
            rowsOfNodes(by, sink);
            return;
        }
        Double ofCluster = coverage.ofCluster();
        boolean apart = idle == ReportRequest.Idle.apart;
        if (apart && total.idleJoules() > 0) {
            sink.accept(new ReportRow(
                    GroupKey.overhead(by, GroupKey.IDLE).names(),
                    new Sums(0, total.idleJoules(), 0, total.flags()),
                    ofCluster));
        }
        sums.forEachGroup(
                Component.Node,
                by,
                (names, energy) -> sink.accept(new ReportRow(names, apart ? activeOnly(energy) : energy, ofCluster)));
    }

    /** A node that sent nothing has a row too, so that its coverage shows. */
    private void rowsOfNodes(Dimension by, Consumer<ReportRow> sink) throws SQLException {
        Map<String, Sums> byName = new TreeMap<>();
        coverage.names(by).forEach(name -> byName.put(name, Sums.NONE));
        byName.putAll(by == Dimension.node ? nodes : energyByName(by));
        byName.forEach((name, energy) ->
                sink.accept(new ReportRow(List.of(name), energy, coverage.of(by, name, energy.measuredMillis()))));
    }

    /** For nodes or monitors. */
    private Map<String, Sums> energyByName(Dimension by) throws SQLException {
        Map<String, Sums> byName = new HashMap<>();
        sums.forEachGroup(Component.Node, by, (names, energy) -> byName.put(names.get(0), energy));
        return byName;
    }

    /** The namespaces or workloads with the most active energy, largest first. */
    public List<ReportRow> top(Dimension by, int count) throws SQLException {
        List<ReportRow> rows = new ArrayList<>();
        sums.forLargestGroups(
                Component.Node, by, count, (names, energy) -> rows.add(new ReportRow(names, activeOnly(energy), null)));
        return rows;
    }

    private static Sums activeOnly(Sums energy) {
        return new Sums(energy.activeJoules(), 0, 0, energy.flags());
    }

    /** How much time each point of {@link #power} covers. */
    public Grain powerGrain(Instant now) {
        return sums.powerGrain(now);
    }

    /** Time when nothing was measured has no point. */
    public List<PowerPoint> power(Instant now) throws SQLException {
        return sums.power(Component.Node, powerGrain(now));
    }
}
