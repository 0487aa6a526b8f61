package io.powermon.ledger.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.powermon.ledger.db.schema.Bucket;
import io.powermon.ledger.db.schema.Days;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Picks the stored buckets that a range is made of. */
final class Buckets {
    private final Days days;
    private final Map<Grain, NavigableMap<Long, List<Bucket>>> byStart = new EnumMap<>(Grain.class);

    /** Hours that overlap count as one. They do after a change of time zone, and at an upgrade. */
    private final NavigableMap<Long, Long> hourEndByStart = new TreeMap<>();

    Buckets(Handle sql, Days days) {
        this.days = days;
        for (Grain grain : Grain.values()) {
            byStart.put(
                    grain,
                    Bucket.all(sql, grain).stream()
                            .collect(groupingBy(bucket -> bucket.time().starts(), TreeMap::new, toList())));
        }
        for (Bucket hour : startingIn(Grain.HOUR, Interval.ALWAYS)) {
            Map.Entry<Long, Long> last = hourEndByStart.lastEntry();
            long starts = hour.time().starts();
            hourEndByStart.merge(
                    last != null && starts < last.getValue() ? last.getKey() : starts,
                    hour.time().ends(),
                    Math::max);
        }
    }

    /** In the order of time. */
    List<Bucket> startingIn(Grain grain, Interval time) {
        return requireNonNull(byStart.get(grain))
                .subMap(time.starts(), time.starts() + time.seconds())
                .values()
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** The stored hour that holds a moment, or the quarter hour where there is none. */
    Interval hourAt(long second) {
        Map.Entry<Long, Long> before = hourEndByStart.floorEntry(second);
        return before != null && second < before.getValue()
                ? new Interval(before.getKey(), before.getValue())
                : Interval.quarterAt(second);
    }

    /** Whole days or hours in the middle, and quarter hours for what is left on either side. In the order of time. */
    List<Bucket> covering(Interval range, Grain grain) {
        return covering(range, grain, Long.MAX_VALUE);
    }

    /** With quarter hours for all the time from {@code quartersFrom} on. */
    List<Bucket> covering(Interval range, Grain grain, long quartersFrom) {
        LongFunction<Interval> wholeAt = grain == Grain.DAY ? days::at : this::hourAt;
        long first = Math.min(range.ends(), wholeAt.apply(range.starts() - 1).ends());
        long last = Math.max(
                first, Math.min(quartersFrom, wholeAt.apply(range.ends()).starts()));
        return Stream.of(
                        startingIn(Grain.QUARTER, new Interval(range.starts(), first)),
                        startingIn(grain, new Interval(first, last)),
                        startingIn(Grain.QUARTER, new Interval(last, range.ends())))
                .flatMap(List::stream)
                .toList();
    }
}
