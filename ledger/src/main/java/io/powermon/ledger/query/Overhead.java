package io.powermon.ledger.query;

import io.powermon.energy.Apportionment;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.Usage;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Spreads the energy of one step that is no tenant's over the tenants, in proportion to their own. Each namespace gets its
 * whole joules first, so its rows add up to the same in every grouping, and under a filter.
 */
final class Overhead {
    private final List<String> sharedNamespaces;
    private final RowSum pool;
    private final Map<String, Long> ownJoules = new TreeMap<>();
    private final Map<String, Long> shares = new HashMap<>();
    private final Map<String, Long> seenJoules = new HashMap<>();
    private List<Optional<BigDecimal>> amounts = List.of();

    /** A row's part. {@code amounts} are in the order of the report's, and each is empty if it is unknown. */
    record Share(long joules, List<Optional<BigDecimal>> amounts) {}

    /** {@code pool} has the idle energy that is nobody's. */
    Overhead(RowSum pool, List<String> sharedNamespaces) {
        this.pool = pool;
        this.sharedNamespaces = sharedNamespaces;
    }

    boolean includes(String namespace) {
        return !Names.isTenant(namespace) || sharedNamespaces.contains(namespace);
    }

    /** Takes all of a tenant's energy, before {@link #divide}. */
    void addTenant(String namespace, long joules) {
        ownJoules.merge(namespace, joules, Long::sum);
    }

    /** Takes all energy of the namespaces that it {@link #includes}. */
    void addToPool(Interval time, Usage charged) {
        pool.add(time, charged);
    }

    /** Returns false if no tenant has any energy. */
    boolean divide() {
        ownJoules.values().removeIf(joules -> joules == 0);
        long[] parts = Apportionment.of(
                pool.energy().joules(),
                ownJoules.values().stream().mapToDouble(joules -> joules).toArray());
        ownJoules.keySet().forEach(namespace -> shares.put(namespace, parts[shares.size()]));
        amounts = pool.amounts();
        return !shares.isEmpty();
    }

    /** Call it once for each row, with the row's own joules. */
    Share shareOf(Map<String, Long> joulesByNamespace) {
        long joules = 0;
        for (var own : joulesByNamespace.entrySet()) {
            long after = seenJoules.merge(own.getKey(), own.getValue(), Long::sum);
            joules += upTo(own.getKey(), after) - upTo(own.getKey(), after - own.getValue());
        }
        var part = BigDecimal.valueOf(joules);
        var whole = BigDecimal.valueOf(Math.max(1, pool.energy().joules()));
        return new Share(
                joules,
                amounts.stream()
                        .map(amount ->
                                amount.map(sum -> sum.multiply(part).divide(whole, Kwh.DECIMALS, RoundingMode.HALF_UP)))
                        .toList());
    }

    /** It rounds the running sum, and not each part. */
    private long upTo(String namespace, long joules) {
        return Math.round(
                shares.getOrDefault(namespace, 0L) * ((double) joules / ownJoules.getOrDefault(namespace, 1L)));
    }
}
