package io.powermon.ledger.tariff.csv;

import io.powermon.ledger.db.schema.Interval;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the period that each row of a file is for. */
final class Times {
    private static final Set<Long> MINUTES = Set.of(15L, 30L, 60L);

    private final List<WrittenTime> times;
    private final FileZone fileZone;
    private final NavigableSet<LocalDateTime> clocks = new TreeSet<>();
    private final Map<LocalDateTime, List<Integer>> rowsAtClockChanges = new HashMap<>();

    /** {@code times} has every row's, in the order of the file, also of those with no figure. */
    Times(List<WrittenTime> times, FileZone fileZone) {
        this.times = times;
        this.fileZone = fileZone;
        for (int row = 0; row < times.size(); row++) {
            LocalDateTime local = times.get(row).local();
            clocks.add(local);
            if (fileZone.zone().getRules().getTransition(local) != null) {
                rowsAtClockChanges
                        .computeIfAbsent(local, any -> new ArrayList<>())
                        .add(row);
            }
        }
    }

    Interval periodOf(int row, Cell cell) throws BadFile {
        WrittenTime time = times.get(row);
        Instant starts = time.local().toInstant(time.offset() != null ? time.offset() : offsetOf(row, cell));
        if (time.offset() == null) {
            fileZone.check(cell, starts);
        }
        long minutes = time.rangeMinutes() == null
                ? minutesToNearest(time.local())
                : minutesOf(time.rangeMinutes(), starts, time.offset() != null);
        if (!MINUTES.contains(minutes)) {
            throw new BadFile(cell, "is not for an hour, a half hour or a quarter hour");
        }
        return new Interval(starts.getEpochSecond(), starts.getEpochSecond() + minutes * 60);
    }

    /** So a file may change from hours to quarter hours, and a quarter hour beside a gap is not taken for an hour. */
    private long minutesToNearest(LocalDateTime local) {
        long nearest = Stream.of(clocks.lower(local), clocks.higher(local))
                .filter(Objects::nonNull)
                .mapToLong(other -> Duration.between(local, other).abs().toMinutes())
                .reduce(60, Math::min);
        return nearest == 45 ? 15 : nearest;
    }

    /** A range in which clocks change may read an hour longer or shorter than it is. With an offset, any zone's may have. */
    private long minutesOf(int rangeMinutes, Instant starts, boolean hasOffset) {
        long minutes = Math.floorMod(rangeMinutes - 1, 60) + 1L;
        ZoneRules rules = fileZone.zone().getRules();
        boolean mayChange =
                hasOffset || !rules.getOffset(starts).equals(rules.getOffset(starts.plusSeconds(minutes * 60)));
        return mayChange && Math.floorMod(rangeMinutes - minutes + 60, 12 * 60) <= 120 ? minutes : rangeMinutes;
    }

    /** When clocks go back, a file has some times twice, and their order tells which is which. */
    private ZoneOffset offsetOf(int row, Cell cell) throws BadFile {
        WrittenTime time = times.get(row);
        ZoneId zone = fileZone.zone();
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time.local());
        if (offsets.size() == 1) {
            return offsets.get(0);
        }
        List<Integer> twins = rowsAtClockChanges.getOrDefault(time.local(), List.of());
        if (offsets.size() == 2 && twins.size() == 2) {
            boolean newestFirst =
                    times.get(0).local().isAfter(times.get(times.size() - 1).local());
            return offsets.get((row == twins.get(0)) == newestFirst ? 1 : 0);
        }
        throw new BadFile(
                cell,
                (offsets.isEmpty()
                                ? "does not exist in " + zone + ", whose clocks skip that hour. "
                                : "is ambiguous: the clocks of " + zone + " show it twice, and the file does not. ")
                        + "If the file has 24 hours on that day too, give its fixed offset as --zone. Otherwise give each row a time with an offset");
    }
}
