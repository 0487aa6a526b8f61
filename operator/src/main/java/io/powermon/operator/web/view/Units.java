package io.powermon.operator.web.view;

import io.powermon.api.Scope;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats watts, joules, counts and scopes as the page shows them. */
final class Units {
    private Units() {}

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String power(double watts) {
        return watts < 10_000
                ? count(Math.round(watts)) + " W"
                : watts < 1e6 ? scaled(watts / 1e3, "kW") : scaled(watts / 1e6, "MW");
    }

    static String energy(long joules) {
        double wattHours = joules / 3600.0;
        return wattHours < 1e3
                ? scaled(wattHours, "Wh")
                : wattHours < 1e6 ? scaled(wattHours / 1e3, "kWh") : scaled(wattHours / 1e6, "MWh");
    }

    /** Rounds down, so that anything short of all is never shown as 100%. */
    static String percent(double share) {
        return BigDecimal.valueOf((long) (share * 1000 + 0.05), 1)
                        .stripTrailingZeros()
                        .toPlainString() + "%";
    }

    static String scope(@Nullable Scope scope) {
        return scope == null
                ? "nothing measured"
                : switch (scope) {
                    case Node -> "whole nodes";
                    case CpuAndMemory -> "CPU and memory only";
                    case Mixed -> "on some nodes CPU and memory only";
                };
    }

    private static String scaled(double value, String unit) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f %s" : "%,.1f %s", value, unit);
    }
}
