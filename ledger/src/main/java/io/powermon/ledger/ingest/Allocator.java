package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.AttributeSet;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Rollup;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds periods to every {@link Rollup}, with the labels and the reservations that held at their time. */
final class Allocator {
    private static final Usage PARTIAL = new Usage(new Sums(0, 0, 0, Sums.PARTIAL), Sums.NONE, 0);

    private final Sql sql;
    private final ZoneId zone;
    private final StoredLabels labels;
    private final Days days;
    private final RetentionBounds bounds;
    private final LabelLimit limit;
    private final AllocationRows rows = new AllocationRows();

    Allocator(Sql sql, ZoneId zone, StoredLabels labels, Days days, RetentionBounds bounds) {
        this.sql = sql;
        this.zone = zone;
        this.labels = labels;
        this.days = days;
        this.bounds = bounds;
        limit = new LabelLimit(sql, labels);
    }

    void write(List<PlacedPeriod> periods, Owners owners) throws SQLException {
        Map<String, Interval> timeByNode = periods.stream()
                .collect(toMap(
                        PlacedPeriod::node,
                        PlacedPeriod::time,
                        (a, b) -> new Interval(Math.min(a.starts(), b.starts()), Math.max(a.ends(), b.ends()))));
        Map<String, SpanHistory> histories = new HashMap<>();
        for (var node : timeByNode.entrySet()) {
            histories.put(node.getKey(), SpanHistory.ofNode(sql, node.getKey(), node.getValue()));
        }
        // A pod that sleeps has no line in a period.
        owners.load(
                sql,
                histories.values().stream()
                        .flatMap(history -> history.ofPods().stream())
                        .map(Allocator::uidOf)
                        .collect(toSet()));
        var podLabels = new PodLabels(labels.ofPods(), SpanHistory.ofNamespaces(sql, namespacesIn(periods, owners)));
        List<Span> shortened = new ArrayList<>();
        for (PlacedPeriod period : periods) {
            SpanHistory history = requireNonNull(histories.get(period.node()));
            for (PlacedPeriod.Line line : period.lines()) {
                if (line.pod() != null && line.pod().ended()) {
                    shortened.addAll(
                            history.endPod(line.pod().uid(), period.time().ends()));
                }
            }
            new PeriodRows(period, history, podLabels).add(owners);
        }
        Spans.write(sql, shortened);
        limit.write();
        rows.write(sql);
    }

    private Set<String> namespacesIn(List<PlacedPeriod> periods, Owners owners) {
        if (labels.ofPods().isEmpty()) {
            return Set.of();
        }
        return Stream.concat(
                        owners.namespaces(),
                        periods.stream()
                                .flatMap(period -> period.lines().stream())
                                .map(line -> line.workload().names().get(0)))
                .collect(toSet());
    }

    private static String uidOf(Span pod) {
        return pod.object().substring(Span.POD.length());
    }

    /** Adds one period's rows. */
    private final class PeriodRows {
        private final PlacedPeriod period;
        private final SpanHistory history;
        private final PodLabels podLabels;
        private final AllocationRows.Times times;
        private final long month;
        private final Optional<Span.State> nodeState;
        private final AttributeSet node;

        PeriodRows(PlacedPeriod period, SpanHistory history, PodLabels podLabels) throws SQLException {
            this.period = period;
            this.history = history;
            this.podLabels = podLabels;
            times = AllocationRows.Times.ofQuarter(period.quarter(), days.at(period.quarter()), zone, bounds);
            month = Months.startAt(period.quarter(), zone);
            nodeState = history.stateAt(Span.NODE + period.node(), period.time().starts());
            Map<Attribute, String> values = monitorValues();
            values.put(Attribute.NODE, GroupKey.storable(period.node()));
            for (String key : labels.ofNodes()) {
                Attribute label = Attribute.nodeLabel(key);
                values.put(
                        label,
                        limit.admit(
                                LabelQuota.ofCluster(month, label),
                                PodLabels.valueIn(nodeState, key).orElse(Attribute.UNLABELLED)));
            }
            node = new AttributeSet(AttributeSet.Kind.NODE, values);
        }

        /** The attributes without a value tell a report what was recorded of this energy. */
        private Map<Attribute, String> monitorValues() {
            Map<Attribute, String> values =
                    new HashMap<>(Map.of(Attribute.MONITOR, period.monitor(), Attribute.POD, ""));
            labels.attributes().forEach(label -> values.put(label, ""));
            return values;
        }

        void add(Owners owners) throws SQLException {
            for (PlacedPeriod.Line line : period.lines()) {
                if (line.isStored()) {
                    addPod(
                            line.workload(),
                            line.pod() == null ? "" : Span.POD + line.pod().uid(),
                            period.time(),
                            line.usage());
                }
            }
            var total = new Usage(period.total().energy(), period.total().gpu(), addReservations(owners));
            rows.add(
                    new AllocationRows.Group(Rollup.NODES, node, null, null),
                    times,
                    period.hasUntimedEnergy() ? total.plus(PARTIAL) : total);
            rows.add(
                    AllocationRows.Group.ofNodes(Rollup.MONITORS, monitorValues()),
                    times,
                    period.overlaps() ? total.withMeasuredMillis(0) : total);
        }

        /** Returns the joules that were reserved. Nobody has reserved a GPU that is idle, so that energy stays out. */
        private long addReservations(Owners owners) throws SQLException {
            Sums energy = period.total().energy();
            long idle = energy.idleJoules() - period.total().gpu().idleJoules();
            Map<Span, Long> reserved = nodeState
                    .map(state -> Reservations.divide(idle, period.time(), history.ofPods(), state))
                    .orElse(Map.of());
            for (var pod : reserved.entrySet()) {
                Span span = pod.getKey();
                addPod(
                        owners.workloadOf(uidOf(span)).orElse(Owners.UNASSIGNED),
                        span.object(),
                        span.time().within(period.time()),
                        new Usage(new Sums(0, 0, 0, energy.flags()), Sums.NONE, pod.getValue()));
            }
            return reserved.values().stream().mapToLong(Long::longValue).sum();
        }

        /** If its labels changed in that time, the energy is divided by how long each held. */
        private void addPod(GroupKey workload, String pod, Interval time, Usage usage) throws SQLException {
            String namespace = workload.names().get(0);
            List<PodLabels.Piece> pieces = podLabels.through(time, namespace, pod, history);
            List<Usage> parts = usage.split(
                    pieces.stream().mapToDouble(PodLabels.Piece::seconds).toArray());
            for (int i = 0; i < parts.size(); i++) {
                Usage part = parts.get(i);
                Map<Attribute, String> values = new HashMap<>(Map.of(Attribute.NAMESPACE, namespace));
                for (var label : pieces.get(i).labels().entrySet()) {
                    PodLabels.Value value = label.getValue();
                    var quota = new LabelQuota(month, label.getKey(), value.source(), namespace);
                    values.put(label.getKey(), limit.admit(quota, value.text()));
                }
                var tenant = new AttributeSet(AttributeSet.Kind.TENANT, values);
                rows.add(new AllocationRows.Group(Rollup.PODS, node, tenant, workload), times, part);
                if (!labels.ofPods().isEmpty()) {
                    rows.add(new AllocationRows.Group(Rollup.TENANTS, null, tenant, null), times, part);
                }
                values.forEach(
                        (attribute, value) -> rows.add(AllocationRows.Group.ofSingle(attribute, value), times, part));
            }
        }
    }
}
