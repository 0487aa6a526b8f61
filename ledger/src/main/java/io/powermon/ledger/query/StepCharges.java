package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Charges the energy of one step to its rows, or to the overhead, under one idle policy. */
final class StepCharges {
    private final ReportEnergy source;
    private final ReportRequest request;
    private final Interval range;
    private final ReportEnergy.Detail detail;
    private final ReportRequest.Idle policy;
    private final int columns;
    private final int namespaceColumn;

    StepCharges(
            ReportEnergy source,
            ReportRequest request,
            Interval range,
            ReportEnergy.Detail detail,
            ReportRequest.Idle policy) {
        this.source = source;
        this.request = request;
        this.range = range;
        this.detail = detail;
        this.policy = policy;
        columns = request.by().columns().size();
        namespaceColumn = source.grouping().columns().indexOf(Attribute.NAMESPACE);
    }

    /** Only the pool needs its prices, so the tenants are read as plain sums. */
    void fill(Overhead overhead) {
        Grouping by = Grouping.of(Attribute.NAMESPACE);
        Filters nodes = request.filters().ofNodes();
        Set<String> pooled = new TreeSet<>();
        source.forEachSlice(by, nodes, range, ReportEnergy.Detail.SUM, slice -> {
            String namespace = slice.names().get(0);
            if (overhead.includes(namespace)) {
                pooled.add(namespace);
            } else {
                overhead.addTenant(namespace, charged(slice).energy().joules());
            }
        });
        pooled.forEach(namespace -> source.forEachSlice(
                by,
                nodes.and(Attribute.NAMESPACE, namespace),
                range,
                detail,
                slice -> overhead.addToPool(slice.time(), charged(slice))));
    }

    /** It leaves out what is in the overhead. */
    void addTo(RowSums rows, @Nullable Overhead overhead) {
        if (overhead == null) {
            source.forEachSlice(range, detail, slice -> add(rows, slice));
        } else if (request.filters().values().isEmpty()
                && request.attributes().size() == 1
                && request.by().keys().get(0).isLabel()) {
            addLabelValues(rows, overhead);
        } else {
            source.forEachSlice(range, detail, slice -> {
                if (!overhead.includes(namespaceOf(slice))) {
                    add(rows, slice);
                    addToNamespace(rows, slice);
                }
            });
        }
    }

    /** A label has far fewer sums by itself than by namespace. They do for each value that has no overhead in it. */
    private void addLabelValues(RowSums rows, Overhead overhead) {
        Set<String> withOverhead = new HashSet<>();
        Set<String> withTenants = new HashSet<>();
        source.forEachSlice(range, ReportEnergy.Detail.SUM, slice -> {
            boolean isOverhead = overhead.includes(namespaceOf(slice));
            (isOverhead ? withOverhead : withTenants).add(slice.names().get(0));
            if (!isOverhead) {
                addToNamespace(rows, slice);
            }
        });
        source.forEachSlice(request.by(), Filters.NONE, range, detail, slice -> {
            if (!withOverhead.contains(slice.names().get(0))) {
                add(rows, slice);
            }
        });
        withOverhead.retainAll(withTenants);
        for (String value : withOverhead) {
            source.forEachSlice(
                    source.grouping(), Filters.NONE.and(request.by().keys().get(0), value), range, detail, slice -> {
                        if (!overhead.includes(namespaceOf(slice))) {
                            add(rows, slice);
                        }
                    });
        }
    }

    private void add(RowSums rows, Slice slice) {
        if (!onlySlept(slice.usage())) {
            rows.of(rowNamesOf(slice)).add(slice, charged(slice));
        }
    }

    private void addToNamespace(RowSums rows, Slice slice) {
        if (!onlySlept(slice.usage())) {
            rows.of(rowNamesOf(slice))
                    .joulesByNamespace()
                    .merge(namespaceOf(slice), charged(slice).energy().joules(), Long::sum);
        }
    }

    /** A pod that slept has only its reservation, and else no row. */
    private boolean onlySlept(Usage usage) {
        return policy != ReportRequest.Idle.reserved
                && usage.energy().joules() == 0
                && usage.reservedJoules() > 0
                && !usage.energy().has(Sums.PARTIAL);
    }

    private List<String> rowNamesOf(Slice slice) {
        return slice.names().size() == columns ? slice.names() : slice.names().subList(0, columns);
    }

    private String namespaceOf(Slice slice) {
        return slice.names().get(namespaceColumn);
    }

    private Usage charged(Slice slice) {
        return IdlePolicy.charged(slice.usage(), policy);
    }
}
