package io.powermon.operator.web.view;

import static io.powermon.operator.web.view.ChartAxis.percent;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.query.PowerHistory;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lays out power over time as a bar for each quarter hour or day, so that time with no reading shows as a gap.
 * Positions and lengths are percentages.
 */
public record PowerChart(String grain, List<Bar> bars, List<Tick> levels, List<Tick> times, boolean anyArriving) {

    /** {@code arriving} says that some nodes' periods may not be in yet. */
    public record Bar(String x, String width, String y, String height, String label, boolean arriving) {}

    /** Null if nothing was measured. */
    static @Nullable PowerChart of(PowerHistory history, ZoneId zone, Instant now) {
        List<PowerHistory.Point> points = history.points();
        if (points.isEmpty()) {
            return null;
        }
        boolean byQuarter = history.grain() == Grain.QUARTER;
        Duration slot = byQuarter ? EnergyRecordSpec.QUARTER : Duration.ofDays(1);
        Instant first = points.get(0).starts();
        Function<Instant, Long> slotOf =
                time -> Math.round((double) Duration.between(first, time).toSeconds() / slot.toSeconds());
        long slots = Math.max(
                ChartAxis.FEWEST_SLOTS,
                slotOf.apply(points.get(points.size() - 1).starts()) + 1);
        ChartAxis axis = ChartAxis.upTo(
                points.stream().mapToDouble(PowerHistory.Point::watts).max().orElseThrow());
        DateTimeFormatter format = DateTimeFormatter.ofPattern(byQuarter ? "d MMM HH:mm" : "d MMM", Locale.ENGLISH)
                .withZone(zone);
        // Thin bars overlap, or the seams between them would show as stripes.
        double fill = slots > 120 ? 1.4 : 0.84;

        List<Bar> bars = points.stream()
                .map(point -> {
                    double height = axis.heightOf(point.watts());
                    return new Bar(
                            percent((double) slotOf.apply(point.starts()) / slots),
                            percent(fill / slots),
                            percent(1 - height),
                            percent(height),
                            format.format(point.starts()) + ": " + Units.power(point.watts()) + " from "
                                    + Units.count(point.nodes(), "node"),
                            point.starts()
                                    .plus(slot)
                                    .plus(RetentionBounds.OVERDUE)
                                    .isAfter(now));
                })
                .toList();
        // The middle of a day is on the right date, whatever daylight saving has done since the first.
        Instant firstLabel = byQuarter ? first : first.plus(slot.dividedBy(2));
        List<Tick> times = ChartAxis.times(slots, at -> format.format(firstLabel.plus(slot.multipliedBy(at))));
        return new PowerChart(
                byQuarter ? "quarter hour" : "day",
                bars,
                axis.levels(),
                times,
                bars.stream().anyMatch(Bar::arriving));
    }
}
