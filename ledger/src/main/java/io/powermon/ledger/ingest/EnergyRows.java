package io.powermon.ledger.ingest;

import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.EnergyTable;
import io.powermon.ledger.db.schema.StoredNode;
import io.powermon.ledger.db.schema.Tenant;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** The one writer of every {@link EnergyTable}. It collects a transaction's additions, so that each row is written once. */
final class EnergyRows {
    private final RowIds<StoredNode> nodeIds = RowIds.ofNodes();
    private final RowIds<Tenant> tenantIds = RowIds.ofTenants();
    private final RowIds<Workload> workloadIds = RowIds.ofWorkloads();

    private final Additions<Pods> pods = new Additions<>(EnergyTable.pod_energy);
    private final Additions<Workloads> workloads = new Additions<>(EnergyTable.workload_energy);
    private final Additions<Tenant> tenants = new Additions<>(EnergyTable.tenant_energy);
    private final Additions<StoredNode> nodes = new Additions<>(EnergyTable.node_energy);
    private final Additions<Label> labels = new Additions<>(EnergyTable.label_energy);

    private record Pods(StoredNode node, Workload workload, Tenant tenant) {}

    private record Workloads(Workload workload, Tenant tenant) {}

    private record Label(Attribute attribute, String value) {}

    private record NodeInLabel(long bucket, String node, Label label) {}

    /** The first of the buckets is the day. */
    void addPod(
            List<Bucket> buckets,
            StoredNode node,
            Workload workload,
            Tenant tenant,
            Usage usage,
            long unusedGpuJoules) {
        long day = buckets.get(0).time().starts();
        workloadIds.use(workload, day);
        tenantIds.use(tenant, day);
        var measures = new Measures(usage, unusedGpuJoules, 0);
        pods.add(buckets, new Pods(node, workload, tenant), measures);
        workloads.add(buckets, new Workloads(workload, tenant), measures);
        if (!tenant.labels().isEmpty()) {
            tenants.add(buckets, tenant, measures);
        }
        tenant.attributes().forEach((attribute, value) -> labels.add(buckets, new Label(attribute, value), measures));
    }

    /** The sum of its pods' energy, with its measured time. */
    void addNode(List<Bucket> buckets, StoredNode node, Usage usage, long unusedGpuJoules) {
        nodeIds.use(node, buckets.get(0).time().starts());
        nodes.add(buckets, node, new Measures(usage, unusedGpuJoules, 0));
    }

    void write(Handle sql) {
        addLabelsOfNodes(sql);
        nodeIds.store(sql);
        tenantIds.store(sql);
        workloadIds.store(sql);
        pods.write(
                sql,
                (row, key) -> row.bind("node_state", nodeIds.of(key.node))
                        .bind("workload", workloadIds.of(key.workload))
                        .bind("tenant", tenantIds.of(key.tenant)));
        workloads.write(
                sql,
                (row, key) ->
                        row.bind("workload", workloadIds.of(key.workload)).bind("tenant", tenantIds.of(key.tenant)));
        tenants.write(sql, (row, key) -> row.bind("tenant", tenantIds.of(key)));
        nodes.write(sql, (row, key) -> row.bind("node_state", nodeIds.of(key)));
        labels.write(
                sql, (row, key) -> row.bind("attribute", key.attribute.name()).bind("value", key.value));
    }

    /** A node whose clock went back measures more time than a bucket has, which must not make up for a silent one. */
    private void addLabelsOfNodes(Handle sql) {
        Map<NodeInLabel, Long> millis = storedMillis(sql);
        nodes.forEach((row, measures) -> {
            long added = measures.usage().energy().measuredMillis();
            long most = 1000 * row.bucket().time().seconds();
            for (Label label : labelsOf(row.key())) {
                long after = millis.merge(
                        new NodeInLabel(row.bucket().id(), row.key().node(), label), added, Long::sum);
                Usage counted =
                        measures.usage().withMeasuredMillis(Math.min(after, most) - Math.min(after - added, most));
                labels.add(List.of(row.bucket()), label, new Measures(counted, 0, after));
            }
        });
    }

    /** How long these nodes have measured so far. */
    private Map<NodeInLabel, Long> storedMillis(Handle sql) {
        record Stored(long bucket, StoredNode node, long millis) {}
        Set<String> names = new HashSet<>();
        Set<String> buckets = new HashSet<>();
        nodes.forEach((row, measures) -> {
            names.add(row.key().node());
            buckets.add(Long.toString(row.bucket().id()));
        });
        Map<NodeInLabel, Long> millis = new HashMap<>();
        Sql.selectIn(
                        sql,
                        "SELECT * FROM node_states CROSS JOIN node_energy WHERE node IN (<keys>) AND node_state = id AND bucket IN ("
                                + String.join(",", buckets) + ")",
                        names,
                        (row, context) ->
                                new Stored(row.getLong("bucket"), StoredNode.in(row), row.getLong("measured_ms")))
                .forEach(row -> labelsOf(row.node)
                        .forEach(label -> millis.merge(
                                new NodeInLabel(row.bucket, row.node.node(), label), row.millis, Long::sum)));
        return millis;
    }

    private static List<Label> labelsOf(StoredNode node) {
        return node.attributes().entrySet().stream()
                .filter(entry -> !entry.getKey().equals(Attribute.NODE))
                .map(entry -> new Label(entry.getKey(), entry.getValue()))
                .toList();
    }
}
