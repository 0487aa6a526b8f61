package io.powermon.ledger.tariff;

import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.RetentionBounds;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * One factor's figure at each moment of some time, whatever it came from. A closed month stores these.
 *
 * @param changes by the second from which each holds. An empty one says that there is no figure
 */
public record Schedule(NavigableMap<Long, Optional<BigDecimal>> changes) {
    /** {@code times} come in order. Every tariff changes at a quarter hour. */
    public static Schedule of(List<Interval> times, LongFunction<Optional<BigDecimal>> figureAt) {
        NavigableMap<Long, Optional<BigDecimal>> changes = new TreeMap<>();
        for (Interval time : times) {
            for (long second = time.starts(); second < time.ends(); second += RetentionBounds.QUARTER_SECONDS) {
                Optional<BigDecimal> figure = figureAt.apply(second).map(BigDecimal::stripTrailingZeros);
                if (changes.isEmpty() || !figure.equals(changes.lastEntry().getValue())) {
                    changes.put(second, figure);
                }
            }
        }
        return new Schedule(changes);
    }

    /** Before its time, it gives its first figure. */
    public Optional<BigDecimal> at(long second) {
        return Optional.ofNullable(changes.floorEntry(second))
                .or(() -> Optional.ofNullable(changes.firstEntry()))
                .flatMap(Map.Entry::getValue);
    }

    public boolean hasFigure() {
        return changes.values().stream().anyMatch(Optional::isPresent);
    }

    /** The moments after the first at which it changes. */
    public Stream<Long> changeTimes() {
        return changes.keySet().stream().skip(1);
    }
}
