package io.powermon.ledger.query;

import static java.util.Comparator.comparingLong;
import static java.util.Comparator.naturalOrder;

import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.Sql;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * The stored watts and incidents of one budget's group.
 *
 * @param range the part of the request's since the group's first row, up to the last whole minute, at the bounds of rows
 * @param rows in the order of time. A time with no figure has none
 * @param incidents newest first
 */
public record GroupHistory(
        GroupKey group,
        Interval range,
        List<GroupWatts> rows,
        List<StoredIncident> incidents,
        ZoneId zone,
        Instant now) {

    /** Of one budget. More would outgrow the energy that the ledger is for. */
    public static final int MOST_GROUPS = 1000;

    private static final int MOST_INCIDENTS = 1000;
    private static final long LONGEST_BY_MINUTE_SECONDS = Duration.ofDays(1).toSeconds();

    /** Empty if nothing is stored of the group. */
    public static Optional<GroupHistory> read(
            LedgerSnapshot snapshot, HistoryRequest request, ZoneId zone, Instant now) {
        Handle sql = snapshot.sql();
        return request.group().id(sql).map(id -> {
            var asked =
                    new Interval(request.from().getEpochSecond(), request.to().getEpochSecond());
            Interval past = asked.within(new Interval(
                    firstRow(sql, id),
                    Interval.alignedAt(now.getEpochSecond(), GroupWatts.MINUTE_SECONDS)
                            .starts()));
            List<GroupWatts> rows = new ArrayList<>();
            if (past.seconds() > 0) {
                rows.addAll(GroupWatts.read(sql, id, Interval.HOUR_SECONDS, past));
                rows.addAll(GroupWatts.read(sql, id, GroupWatts.MINUTE_SECONDS, past));
                rows.sort(comparingLong(row -> row.time().starts()));
            }
            Interval range = rows.isEmpty()
                    ? asked
                    : new Interval(
                            Math.min(past.starts(), rows.get(0).time().starts()),
                            Math.max(
                                    past.ends(),
                                    rows.get(rows.size() - 1).time().ends()));
            List<StoredIncident> incidents = sql.select(
                            "SELECT * FROM incidents WHERE budget_group = ? AND starts < ? AND seen >= ? ORDER BY starts DESC LIMIT ?",
                            id,
                            asked.ends(),
                            asked.starts(),
                            MOST_INCIDENTS)
                    .map(StoredIncident::in)
                    .list();
            return new GroupHistory(request.group(), range, rows, incidents, zone, now);
        });
    }

    private static long firstRow(Handle sql, long id) {
        return Stream.of(Interval.HOUR_SECONDS, GroupWatts.MINUTE_SECONDS)
                .flatMap(seconds -> Sql.number(sql.select(
                                "SELECT MIN(starts) FROM group_power WHERE budget_group = ? AND seconds = ?",
                                id,
                                seconds))
                        .stream())
                .min(naturalOrder())
                .orElse(0L);
    }

    /** Empty if there is no row. */
    public Optional<WattsDistribution> summary() {
        return rows.isEmpty() ? Optional.empty() : Optional.of(WattsDistribution.of(range, rows));
    }

    public HistoryRequest.Step defaultStep() {
        return range.seconds() <= LONGEST_BY_MINUTE_SECONDS ? HistoryRequest.Step.minute : HistoryRequest.Step.hour;
    }

    /** Only those that have a figure. */
    public Stream<WattsDistribution> steps(HistoryRequest.Step step) {
        LongFunction<Interval> stepAt = second -> switch (step) {
            case minute -> Interval.alignedAt(second, GroupWatts.MINUTE_SECONDS);
            case hour -> Interval.alignedAt(second, Interval.HOUR_SECONDS);
            case day -> dayAt(second);
            case all -> range;
        };
        return GroupWatts.byStep(rows, stepAt).entrySet().stream()
                .map(each -> WattsDistribution.of(each.getKey().within(range), each.getValue()));
    }

    private Interval dayAt(long second) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(second), zone);
        return new Interval(
                day.atStartOfDay(zone).toEpochSecond(),
                day.plusDays(1).atStartOfDay(zone).toEpochSecond());
    }

    /** What the figures leave out. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (rows.isEmpty()) {
            notes.add(
                    "no watts are stored for this range: no minute of it has ended in which the group was judged and had a reading, or its budget has over "
                            + MOST_GROUPS + " groups");
        } else {
            GroupWatts total = GroupWatts.over(range, rows);
            long gapSeconds = range.seconds() - total.measuredSeconds();
            if (gapSeconds > 0) {
                notes.add("for %s there is no figure: the group had no reading, or no operator recorded it"
                        .formatted(Interval.inWords(gapSeconds)));
            }
            if (total.isLowerBound()) {
                notes.add("for %s some reading was missing, so the watts are lower bounds, and the headroom may be less"
                        .formatted(Interval.inWords(total.lowerBoundSeconds())));
            }
            if (rows.get(0).time().seconds() > GroupWatts.MINUTE_SECONDS) {
                notes.add("time from over %d days ago has only the means of hours, so p95 and p99 may be too low"
                        .formatted(GroupWatts.MINUTES_KEPT.toDays()));
            }
            if (rows.stream().anyMatch(row -> row.limitWatts() != total.limitWatts())) {
                notes.add("the limit has changed in this range, and the headroom is against its last value");
            }
        }
        if (incidents.size() == MOST_INCIDENTS) {
            notes.add("only the last " + MOST_INCIDENTS
                    + " incidents are listed; ask for a shorter range to get the others");
        }
        return notes;
    }
}
