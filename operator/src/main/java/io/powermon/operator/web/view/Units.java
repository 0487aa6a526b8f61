package io.powermon.operator.web.view;

import io.fabric8.kubernetes.api.model.Node;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.EnergyScope;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats watts, joules, counts and scopes as the page shows them. */
final class Units {
    private static final BigDecimal SMALL_COST = new BigDecimal("0.1");

    private Units() {}

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** {@code noun} is in the singular. */
    static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** A small cost keeps two digits, and so is never 0. */
    static String cost(BigDecimal cost) {
        return cost.signum() != 0 && cost.abs().compareTo(SMALL_COST) < 0
                ? cost.round(new MathContext(2)).stripTrailingZeros().toPlainString()
                : String.format(Locale.ROOT, "%,.2f", cost);
    }

    static String power(double watts) {
        return watts < 10_000
                ? count(Math.round(watts)) + " W"
                : watts < 1e6 ? scaled(watts / 1e3, "kW") : scaled(watts / 1e6, "MW");
    }

    static String power(long watts, boolean lowerBound) {
        return (lowerBound ? "≥ " : "") + power((double) watts);
    }

    /** Takes a message as conditions word them, and gives it a capital. */
    static String sentence(String message) {
        return message.substring(0, 1).toUpperCase(Locale.ROOT) + message.substring(1);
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
        return scope == null ? "nothing measured" : scope(EnergyScope.valueOf(scope.name()));
    }

    static String scope(EnergyScope scope) {
        return switch (scope) {
            case Node -> "whole nodes";
            case CpuAndMemory -> "CPU and memory only";
            case CpuMemoryAndGpus -> "CPU, memory and GPUs only";
            case Gpus -> "GPUs only";
            case Mixed -> "on some nodes CPU and memory only";
        };
    }

    private static String scaled(double value, String unit) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f %s" : "%,.1f %s", value, unit);
    }
}
