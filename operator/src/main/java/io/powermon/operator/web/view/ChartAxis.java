package io.powermon.operator.web.view;

import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.LongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A chart's axis of values, and its ticks of time. Positions are percentages from its top or left. */
record ChartAxis(double step, int steps, DoubleFunction<String> label) {

    static final int FEWEST_SLOTS = 12;
    private static final int TIME_TICKS = 6;

    static ChartAxis upTo(double mostWatts) {
        return upTo(mostWatts, 1, Units::power);
    }

    /** Its steps are 1, 2 or 5 times a power of ten, for up to five grid lines. */
    static ChartAxis upTo(double most, double smallestStep, DoubleFunction<String> label) {
        double least = Math.max(smallestStep, most / 5);
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        double step = DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * decade)
                .filter(each -> each >= least)
                .findFirst()
                .orElseThrow();
        return new ChartAxis(step, (int) Math.max(1, Math.ceil(most / step)), label);
    }

    /** From 0 to 1. */
    double heightOf(double value) {
        return value / (step * steps);
    }

    List<Tick> levels() {
        return IntStream.rangeClosed(0, steps)
                .mapToObj(level ->
                        new Tick(percent(1 - (double) level / steps), level == 0 ? "0" : label.apply(level * step)))
                .toList();
    }

    static List<Tick> times(long slots, LongFunction<String> labelOfSlot) {
        long every = (slots + TIME_TICKS - 1) / TIME_TICKS;
        return LongStream.iterate(0, at -> at + every / 2 < slots, at -> at + every)
                .mapToObj(at -> new Tick(percent((double) at / slots), labelOfSlot.apply(at)))
                .toList();
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.3f%%", 100 * share);
    }
}
