package io.powermon.operator.web.view;

import static java.util.Objects.requireNonNullElse;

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
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lays out power over time as a bar for each quarter hour or day, so that time with no reading shows as a gap.
 * Positions and lengths are percentages.
 *
 * @param limit null if there is none
 */
public record PowerChart(
        String grain,
        List<Bar> bars,
        List<Tick> levels,
        List<Tick> times,
        @Nullable Tick limit,
        boolean anyArriving) {
    private static final int FEWEST_SLOTS = 12;
    private static final int TIME_TICKS = 6;

    /** {@code arriving} says that some nodes' periods may not be in yet. */
    public record Bar(String x, String width, String y, String height, String label, boolean arriving) {}

    public record Tick(String at, String label) {}

    /** Null if nothing was measured. */
    static @Nullable PowerChart of(PowerHistory history, @Nullable Integer limitWatts, ZoneId zone, Instant now) {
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
                FEWEST_SLOTS, slotOf.apply(points.get(points.size() - 1).starts()) + 1);
        double most = Math.max(
                requireNonNullElse(limitWatts, 0),
                points.stream().mapToDouble(PowerHistory.Point::watts).max().orElseThrow());
        double step = niceStep(most);
        int steps = (int) Math.max(1, Math.ceil(most / step));
        DateTimeFormatter format = DateTimeFormatter.ofPattern(byQuarter ? "d MMM HH:mm" : "d MMM", Locale.ENGLISH)
                .withZone(zone);
        // Thin bars overlap, or the seams between them would show as stripes.
        double fill = slots > 120 ? 1.4 : 0.84;

        List<Bar> bars = points.stream()
                .map(point -> {
                    double height = point.watts() / (step * steps);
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
        List<Tick> levels = IntStream.rangeClosed(0, steps)
                .mapToObj(level ->
                        new Tick(percent(1 - (double) level / steps), level == 0 ? "0" : Units.power(level * step)))
                .toList();
        long every = (slots + TIME_TICKS - 1) / TIME_TICKS;
        // The middle of a day is on the right date, whatever daylight saving has done since the first.
        Instant firstLabel = byQuarter ? first : first.plus(slot.dividedBy(2));
        List<Tick> times = LongStream.iterate(0, at -> at + every / 2 < slots, at -> at + every)
                .mapToObj(at ->
                        new Tick(percent((double) at / slots), format.format(firstLabel.plus(slot.multipliedBy(at)))))
                .toList();
        return new PowerChart(
                byQuarter ? "quarter hour" : "day",
                bars,
                levels,
                times,
                limitWatts == null ? null : new Tick(percent(1 - limitWatts / (step * steps)), Units.power(limitWatts)),
                bars.stream().anyMatch(Bar::arriving));
    }

    /** 1, 2 or 5 times a power of ten, for up to five grid lines. */
    private static double niceStep(double most) {
        double least = Math.max(1, most / 5);
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        return DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * decade)
                .filter(step -> step >= least)
                .findFirst()
                .orElseThrow();
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.3f%%", 100 * share);
    }
}
