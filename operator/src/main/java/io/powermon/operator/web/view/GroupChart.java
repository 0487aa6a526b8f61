package io.powermon.operator.web.view;

import static io.powermon.operator.web.view.ChartAxis.percent;
import static java.util.Comparator.comparingLong;

import io.powermon.ledger.db.schema.GroupWatts;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.ledger.query.GroupHistory;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.LongToDoubleFunction;

/**
 * Lays out a group's history: a bar for the highest watts of each step, with the mean within it, the limit of that time,
 * and the incidents behind. A time with no figure has no bar. The paths are in a box of 100 by 100.
 *
 * @param step its length, in words
 */
public record GroupChart(
        String step,
        List<Bar> bars,
        String meanPath,
        String limitPath,
        List<Band> incidents,
        List<Tick> levels,
        List<Tick> times,
        boolean anyLowerBound) {

    private static final List<Long> STEP_MINUTES = List.of(1L, 5L, 15L, 60L, 360L, 1440L, 7 * 1440L);
    private static final int MOST_BARS = 750;

    /** So that an incident of seconds shows in a month. */
    private static final double NARROWEST_BAND = 0.003;

    /** {@code href} zooms to its highest minute, and is empty if the chart is zoomed. */
    public record Bar(String x, String width, String y, String height, String label, boolean lowerBound, String href) {}

    public record Band(String state, String path) {}

    /** The history must have rows. {@code group} is the address of the group's page. */
    static GroupChart of(GroupHistory history, Query group) {
        long longestRow = history.rows().stream()
                .mapToLong(row -> row.time().seconds())
                .max()
                .orElseThrow();
        long step = STEP_MINUTES.stream()
                .map(minutes -> 60 * minutes)
                .filter(seconds -> seconds >= longestRow && history.range().seconds() / seconds <= MOST_BARS)
                .findFirst()
                .orElse(60 * Collections.max(STEP_MINUTES));
        long first = Interval.alignedAt(history.range().starts(), step).starts();
        long slots = Math.max(ChartAxis.FEWEST_SLOTS, (history.range().ends() - first + step - 1) / step);
        LongToDoubleFunction x = second -> Math.max(0, Math.min(1, (double) (second - first) / (slots * step)));
        ChartAxis axis = ChartAxis.upTo((double) history.rows().stream()
                .mapToLong(row -> Math.max(row.highestWatts(), row.limitWatts()))
                .max()
                .orElseThrow());
        DateTimeFormatter format =
                DateTimeFormatter.ofPattern("d MMM HH:mm", Locale.ENGLISH).withZone(history.zone());
        List<Bar> bars = new ArrayList<>();
        var mean = new StringBuilder();
        GroupWatts.byStep(history.rows(), second -> Interval.alignedAt(second, step))
                .forEach((time, rows) -> {
                    GroupWatts watts = GroupWatts.over(time, rows);
                    double left = x.applyAsDouble(time.starts());
                    double height = axis.heightOf((double) watts.highestWatts());
                    long peak = Collections.max(rows, comparingLong(GroupWatts::highestWatts))
                            .time()
                            .starts();
                    bars.add(new Bar(
                            percent(left),
                            percent(1.0 / slots),
                            percent(1 - height),
                            percent(height),
                            format.format(Instant.ofEpochSecond(time.starts())) + ": " + describe(watts),
                            watts.isLowerBound(),
                            history.range().seconds() <= 2 * Interval.HOUR_SECONDS
                                    ? ""
                                    : GroupHistoryView.zoomHref(
                                            group, Instant.ofEpochSecond(peak).toString())));
                    mean.append(box(left, x.applyAsDouble(time.ends()), axis.heightOf((double) watts.meanWatts())));
                });
        return new GroupChart(
                step == 60 ? "minute" : step == Interval.HOUR_SECONDS ? "hour" : Interval.inWords(step),
                bars,
                mean.toString(),
                limitPath(history.rows(), x, axis),
                history.incidents().stream()
                        .map(incident -> band(incident, x, history.now()))
                        .toList(),
                axis.levels(),
                ChartAxis.times(slots, at -> format.format(Instant.ofEpochSecond(first + at * step))),
                bars.stream().anyMatch(Bar::lowerBound));
    }

    private static String describe(GroupWatts watts) {
        return "mean %s, highest %s, limit %s%s"
                .formatted(
                        Units.power(watts.meanWatts(), watts.isLowerBound()),
                        Units.power(watts.highestWatts(), watts.isLowerBound()),
                        Units.power(watts.limitWatts()),
                        watts.measuredSeconds() < watts.time().seconds()
                                ? ", from " + Interval.inWords(watts.measuredSeconds()) + " with a figure"
                                : "");
    }

    private static String limitPath(List<GroupWatts> rows, LongToDoubleFunction x, ChartAxis axis) {
        var path = new StringBuilder();
        int limit = 0;
        for (GroupWatts row : rows) {
            if (row.limitWatts() != limit) {
                limit = row.limitWatts();
                path.append(String.format(
                        Locale.ROOT,
                        path.isEmpty() ? "M%.3f %.3f" : "H%.3fV%.3f",
                        100 * x.applyAsDouble(row.time().starts()),
                        100 * (1 - axis.heightOf(limit))));
            }
        }
        return path
                + String.format(
                        Locale.ROOT,
                        "H%.3f",
                        100 * x.applyAsDouble(rows.get(rows.size() - 1).time().ends()));
    }

    private static Band band(StoredIncident stored, LongToDoubleFunction x, Instant now) {
        double left = x.applyAsDouble(stored.time().starts());
        double right = x.applyAsDouble(
                stored.goesOnAt(now) ? now.getEpochSecond() : stored.time().ends());
        return new Band(stored.incident().state().name(), box(left, Math.max(right, left + NARROWEST_BAND), 1));
    }

    private static String box(double left, double right, double height) {
        return String.format(Locale.ROOT, "M%.3f 100V%.3fH%.3fV100Z", 100 * left, 100 * (1 - height), 100 * right);
    }
}
