package io.powermon.ledger.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.LabelQuota;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.db.schema.Span;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.db.schema.StoredNode;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Tenant;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Adds periods to every {@link EnergyTable}, with the labels and the reservations that held at their time. */
final class Allocator {
    private static final Usage PARTIAL = new Usage(new Sums(0, 0, 0, Sums.PARTIAL), Sums.NONE, 0);

    private final Handle sql;
    private final ZoneId zone;
    private final StoredLabels labels;
    private final BucketIds bucketIds;
    private final LabelLimit limit;
    private final JobTotals.Growth jobs;
    private final EnergyRows rows = new EnergyRows();

    Allocator(Handle sql, ZoneId zone, StoredLabels labels, RetentionBounds bounds, JobTotals.Growth jobs) {
        this.jobs = jobs;
        this.sql = sql;
        this.zone = zone;
        this.labels = labels;
        bucketIds = new BucketIds(sql, zone, bounds);
        limit = new LabelLimit(sql, labels);
    }

    void write(List<PlacedPeriod> periods, Owners owners) {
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
                                .map(line -> line.workload().namespace()))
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
        private final List<Bucket> buckets;
        private final long month;
        private final Optional<Span.State> nodeState;
        private final StoredNode node;

        PeriodRows(PlacedPeriod period, SpanHistory history, PodLabels podLabels) {
            this.period = period;
            this.history = history;
            this.podLabels = podLabels;
            buckets = bucketIds.of(period.filing());
            month = Months.startAt(period.filing().quarter(), zone);
            nodeState = history.stateAt(Span.NODE + period.node(), period.time().starts());
            Map<String, String> values = new HashMap<>();
            for (String key : labels.ofNodes()) {
                String value = PodLabels.valueIn(nodeState, key).orElse(Attribute.UNLABELLED);
                values.put(key, limit.admit(LabelQuota.ofCluster(month, Attribute.nodeLabel(key)), value));
            }
            node = new StoredNode(Names.storable(period.node()), period.monitor(), values, labels.storedKeys());
        }

        void add(Owners owners) {
            for (PlacedPeriod.Line line : period.lines()) {
                if (line.isStored()) {
                    addPod(
                            line.workload(),
                            line.pod() == null ? "" : Span.POD + line.pod().uid(),
                            period.time(),
                            line.usage(),
                            line.unusedGpuJoules());
                }
            }
            var total = new Usage(period.total().energy(), period.total().gpu(), addReservations(owners));
            rows.addNode(
                    buckets,
                    node,
                    period.hasUntimedEnergy() ? total.plus(PARTIAL) : total,
                    period.lines().stream()
                            .mapToLong(PlacedPeriod.Line::unusedGpuJoules)
                            .sum());
        }

        /** Returns the joules that were reserved. Nobody has reserved a GPU that is idle, so that energy stays out. */
        private long addReservations(Owners owners) {
            Sums energy = period.total().energy();
            long idle = energy.idleJoules() - period.total().gpu().idleJoules();
            Map<Span, Long> reserved = nodeState
                    .map(state -> Reservations.divide(idle, period.time(), history.ofPods(), state))
                    .orElse(Map.of());
            for (var pod : reserved.entrySet()) {
                Span span = pod.getKey();
                owners.jobOf(uidOf(span)).ifPresent(job -> jobs.reserve(job, pod.getValue()));
                addPod(
                        owners.workloadOf(uidOf(span)).orElse(Owners.UNASSIGNED),
                        span.object(),
                        span.time().within(period.time()),
                        new Usage(new Sums(0, 0, 0, energy.flags()), Sums.NONE, pod.getValue()),
                        0);
            }
            return reserved.values().stream().mapToLong(Long::longValue).sum();
        }

        /** If its labels changed in that time, the energy is divided by how long each held. */
        private void addPod(Workload workload, String pod, Interval time, Usage usage, long unusedGpuJoules) {
            String namespace = workload.namespace();
            List<PodLabels.Piece> pieces = podLabels.through(time, namespace, pod, history);
            List<Usage> parts = usage.split(
                    pieces.stream().mapToDouble(PodLabels.Piece::seconds).toArray());
            for (int i = 0; i < parts.size(); i++) {
                Map<String, String> values = new HashMap<>();
                pieces.get(i)
                        .labels()
                        .forEach((label, value) -> values.put(
                                label.key(),
                                limit.admit(new LabelQuota(month, label, value.source(), namespace), value.text())));
                // Unused energy is kept by workload and not by label, so it needs no dividing.
                rows.addPod(
                        buckets,
                        node,
                        workload,
                        new Tenant(namespace, values),
                        parts.get(i),
                        i == 0 ? unusedGpuJoules : 0);
            }
        }
    }
}
