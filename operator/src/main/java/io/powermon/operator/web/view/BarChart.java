package io.powermon.operator.web.view;

import static io.powermon.operator.web.view.ChartAxis.percent;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.query.PowerHistory;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lays out power or energy over time as a bar for each slot, so that time with no reading shows as a gap. Positions and
 * lengths are percentages.
 */
public record BarChart(String title, List<Bar> bars, List<Tick> levels, List<Tick> times, boolean anyArriving) {
    private static final double JOULES_PER_WH = 3600;

    /** {@code arriving} says that some nodes' periods may not be in yet. */
    public record Bar(String x, String width, String y, String height, String label, boolean arriving) {}

    private record Point(Instant starts, double value, String label) {}

    /** Null if nothing was measured. */
    static @Nullable BarChart of(PowerHistory history, ZoneId zone, Instant now) {
        List<Point> points = history.points().stream()
                .map(point -> new Point(
                        point.starts(),
                        point.watts(),
                        Units.power(point.watts()) + " from " + Units.count(point.nodes(), "node")))
                .toList();
        boolean byQuarter = history.grain() == Grain.QUARTER;
        return points.isEmpty()
                ? null
                : of(
                        "Mean power in each " + (byQuarter ? "quarter hour" : "day"),
                        points,
                        ChartAxis.upTo(highest(points)),
                        byQuarter ? EnergyRecordSpec.QUARTER : Duration.ofDays(1),
                        zone,
                        now.minus(RetentionBounds.OVERDUE));
    }

    /** The sum of the rows in each step of a series by hour or day. Null if it has no energy. */
    public static @Nullable BarChart ofEnergy(Report series, boolean mentionOverhead) {
        NavigableMap<Long, Long> joules = new TreeMap<>();
        series.energyRows(row -> joules.merge(row.time().starts(), row.joules(), Long::sum));
        List<Point> points = joules.entrySet().stream()
                .filter(step -> step.getValue() > 0)
                .map(step -> new Point(
                        Instant.ofEpochSecond(step.getKey()),
                        step.getValue() / JOULES_PER_WH,
                        Units.energy(step.getValue())))
                .toList();
        boolean byHour = series.request().step() == ReportRequest.Step.hour;
        return points.isEmpty()
                ? null
                : of(
                        "Energy in each " + (byHour ? "hour" : "day") + (mentionOverhead ? ", without overhead" : ""),
                        points,
                        ChartAxis.upTo(
                                highest(points),
                                0.01,
                                wattHours -> Units.energy(Math.round(wattHours * JOULES_PER_WH))),
                        byHour ? Duration.ofHours(1) : Duration.ofDays(1),
                        series.ledger().zone(),
                        Instant.ofEpochSecond(series.deliveredUntil()));
    }

    private static double highest(List<Point> points) {
        return points.stream().mapToDouble(Point::value).max().orElseThrow();
    }

    private static BarChart of(
            String title, List<Point> points, ChartAxis axis, Duration slot, ZoneId zone, Instant delivered) {
        boolean byDay = slot.toDays() == 1;
        // The ledger's first day begins late, and the middle of a day is on the right date whatever daylight saving
        // does.
        Function<Instant, Instant> middleOf =
                time -> byDay ? time.atZone(zone).with(LocalTime.NOON).toInstant() : time;
        Instant first = middleOf.apply(points.get(0).starts());
        Function<Instant, Long> slotOf = time -> Math.round(
                (double) Duration.between(first, middleOf.apply(time)).toSeconds() / slot.toSeconds());
        long slots = Math.max(
                ChartAxis.FEWEST_SLOTS,
                slotOf.apply(points.get(points.size() - 1).starts()) + 1);
        DateTimeFormatter format = DateTimeFormatter.ofPattern(byDay ? "d MMM" : "d MMM HH:mm", Locale.ENGLISH)
                .withZone(zone);
        // Thin bars overlap, or the seams between them would show as stripes.
        double fill = slots > 120 ? 1.4 : 0.84;
        List<Bar> bars = points.stream()
                .map(point -> new Bar(
                        percent((double) slotOf.apply(point.starts) / slots),
                        percent(fill / slots),
                        percent(1 - axis.heightOf(point.value)),
                        percent(axis.heightOf(point.value)),
                        format.format(point.starts) + ": " + point.label,
                        point.starts.plus(slot).isAfter(delivered)))
                .toList();
        return new BarChart(
                title,
                bars,
                axis.levels(),
                ChartAxis.times(slots, at -> format.format(first.plus(slot.multipliedBy(at)))),
                bars.stream().anyMatch(Bar::arriving));
    }
}
