package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.db.schema.Interval;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Makes hours of a file's periods. An hour that they do not fill has no figure, since a part's mean is not the hour's. */
final class HourlyMeans {
    private static final BigDecimal HOUR = BigDecimal.valueOf(Interval.HOUR_SECONDS);

    private final ZoneId ledgerZone;
    private final NavigableMap<Long, Figure> figures = new TreeMap<>();

    private record Figure(long line, long ends, BigDecimal value) {}

    HourlyMeans(ZoneId ledgerZone) {
        this.ledgerZone = ledgerZone;
    }

    void add(Cell time, Interval period, BigDecimal value) throws BadFile {
        Map.Entry<Long, Figure> before = figures.lowerEntry(period.ends());
        if (before != null && before.getValue().ends > period.starts()) {
            Figure other = before.getValue();
            if (!period.equals(new Interval(before.getKey(), other.ends))) {
                throw new BadFile(time, "overlaps the time on line " + other.line);
            }
            if (other.value.compareTo(value) != 0) {
                throw new BadFile(
                        time,
                        "is on line " + other.line
                                + " too, with another figure. Keep the rows of one area or series. If clocks went back then, give the file's --zone");
            }
        }
        if ((period.starts() - hourOf(period)) % period.seconds() != 0) {
            throw new BadFile(time, "is not the start of an hour or of its part, in UTC or in " + ledgerZone);
        }
        figures.put(period.starts(), new Figure(time.line(), period.ends(), value));
    }

    /** Where the ledger's hours are not those of UTC, a whole hour may be of either, and parts go into the ledger's. */
    private long hourOf(Interval period) {
        return period.seconds() == Interval.HOUR_SECONDS && period.starts() % Interval.HOUR_SECONDS == 0
                ? period.starts()
                : Interval.hourAt(period.starts(), ledgerZone).starts();
    }

    HourlyFile toFile() throws BadFile {
        NavigableMap<Long, BigDecimal> hours = new TreeMap<>();
        NavigableMap<Long, Long> secondsInParts = new TreeMap<>();
        figures.forEach((starts, figure) -> {
            var period = new Interval(starts, figure.ends);
            // Exact, since a part is a half or a quarter.
            hours.merge(
                    hourOf(period),
                    figure.value.multiply(BigDecimal.valueOf(period.seconds())).divide(HOUR),
                    BigDecimal::add);
            if (period.seconds() < Interval.HOUR_SECONDS) {
                secondsInParts.merge(hourOf(period), period.seconds(), Long::sum);
            }
        });
        List<Long> incomplete = secondsInParts.entrySet().stream()
                .filter(hour -> hour.getValue() < Interval.HOUR_SECONDS)
                .map(Map.Entry::getKey)
                .toList();
        incomplete.forEach(hours::remove);
        if (hours.isEmpty()) {
            throw new BadFile(
                    "the file has no complete hour. An hour needs a figure for each of its quarters or halves");
        }
        return new HourlyFile(hours, secondsInParts.size() - incomplete.size(), incomplete);
    }
}
