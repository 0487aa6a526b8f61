package io.powermon.agent.attribution;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The divided energy of a period that is still open. One sample's energy is a short one, which is added to the last.
 *
 * @param fromJoules the node's total at its start. Whole joules are counted on that total, so no fraction is lost
 * @param noBaseline the node had no idle baseline, so all that energy is active
 * @param shares of the energy that was divided by CPU time
 * @param gpu of the rest. Null if no GPU is read
 */
public record OpenPeriod(
        long fromMillis,
        long toMillis,
        double fromJoules,
        double toJoules,
        double measuredSeconds,
        String monitor,
        @Nullable Scope scope,
        boolean noBaseline,
        Map<String, EnergyShare> shares,
        @Nullable GpuShares gpu) {

    /** {@code partial} says that some GPU had no reading for some of the time. */
    public record GpuShares(Map<String, EnergyShare> shares, boolean partial) {}

    private static final long QUARTER_MILLIS = EnergyRecordSpec.QUARTER.toMillis();

    private long quarter() {
        return Math.floorDiv(fromMillis, QUARTER_MILLIS);
    }

    /** One part for each quarter hour that this touches, with its energy spread evenly. */
    List<OpenPeriod> byQuarter() {
        List<OpenPeriod> parts = new ArrayList<>();
        OpenPeriod rest = this;
        while ((rest.quarter() + 1) * QUARTER_MILLIS < toMillis) {
            long boundary = (rest.quarter() + 1) * QUARTER_MILLIS;
            double fraction = (double) (boundary - rest.fromMillis) / (toMillis - rest.fromMillis);
            double joules = rest.fromJoules + fraction * (toJoules - rest.fromJoules);
            parts.add(rest.part(rest.fromMillis, boundary, rest.fromJoules, joules, fraction));
            rest = rest.part(boundary, toMillis, joules, toJoules, 1 - fraction);
        }
        parts.add(rest);
        return parts;
    }

    private OpenPeriod part(long from, long to, double first, double last, double fraction) {
        UnaryOperator<EnergyShare> scale = share -> share.part(fraction, to == toMillis);
        return new OpenPeriod(
                from,
                to,
                first,
                last,
                measuredSeconds * fraction,
                monitor,
                scope,
                noBaseline,
                mapped(shares, scale),
                gpu == null ? null : new GpuShares(mapped(gpu.shares, scale), gpu.partial));
    }

    private static Map<String, EnergyShare> mapped(Map<String, EnergyShare> shares, UnaryOperator<EnergyShare> change) {
        Map<String, EnergyShare> changed = new HashMap<>(shares);
        changed.replaceAll((key, share) -> change.apply(share));
        return changed;
    }

    boolean continuesWith(OpenPeriod next) {
        return toMillis == next.fromMillis
                && toJoules == next.fromJoules
                && quarter() == next.quarter()
                && monitor.equals(next.monitor)
                && (gpu == null) == (next.gpu == null)
                && (scope == null || next.scope == null || (scope == next.scope && noBaseline == next.noBaseline));
    }

    OpenPeriod plus(OpenPeriod next) {
        return new OpenPeriod(
                fromMillis,
                next.toMillis,
                fromJoules,
                next.toJoules,
                measuredSeconds + next.measuredSeconds,
                monitor,
                scope == null ? next.scope : scope,
                noBaseline || next.noBaseline,
                EnergyShare.sum(shares, next.shares),
                gpu == null || next.gpu == null
                        ? null
                        : new GpuShares(EnergyShare.sum(gpu.shares, next.gpu.shares), gpu.partial || next.gpu.partial));
    }

    OpenPeriod withAllPartial() {
        return new OpenPeriod(
                fromMillis,
                toMillis,
                fromJoules,
                toJoules,
                measuredSeconds,
                monitor,
                scope,
                noBaseline,
                mapped(shares, EnergyShare::asPartial),
                gpu);
    }

    boolean hasShareOf(String pod) {
        return shares.containsKey(pod) || (gpu != null && gpu.shares.containsKey(pod));
    }

    boolean hasEndedPod() {
        return shares.values().stream().anyMatch(EnergyShare::ended);
    }
}
