package io.powermon.operator.web.view;

import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The axis of watts of a chart. Positions are percentages from its top. */
record ChartAxis(double stepWatts, int steps) {

    /** Its steps are 1, 2 or 5 times a power of ten, for up to five grid lines. */
    static ChartAxis upTo(double mostWatts) {
        double least = Math.max(1, mostWatts / 5);
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        double step = DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * decade)
                .filter(each -> each >= least)
                .findFirst()
                .orElseThrow();
        return new ChartAxis(step, (int) Math.max(1, Math.ceil(mostWatts / step)));
    }

    /** From 0 to 1. */
    double heightOf(double watts) {
        return watts / (stepWatts * steps);
    }

    List<Tick> levels() {
        return IntStream.rangeClosed(0, steps)
                .mapToObj(level -> new Tick(
                        percent(1 - (double) level / steps), level == 0 ? "0" : Units.power(level * stepWatts)))
                .toList();
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.3f%%", 100 * share);
    }
}
