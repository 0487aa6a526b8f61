package io.powermon.agent.attribution;

import static io.powermon.energy.plausibility.Disproof.LONGEST_LAG_SECONDS;

import io.powermon.api.Scope;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Splits each interval's metered energy in two: the GPUs' energy by holder, and the non-GPU energy, which is then divided
 * by CPU time.
 *
 * <p>A BMC can lag the GPUs by many seconds. Subtracting their energy from its reading at once would make the non-GPU
 * energy too low when a job starts, and too high when it ends. So while the GPUs' power is changing, the non-GPU power is
 * taken to stay as it was, and the holders are charged as the BMC catches up.
 *
 * @param addedJoules all GPU energy so far that no whole-node reading held. It is metered on top of the reported total
 * @param watts the GPUs' mean power in the last interval
 * @param peakWatts their highest power since it was last steady
 * @param steadySeconds how long their power has been steady
 * @param nonGpuWatts the node's power without its GPUs, when theirs was last steady
 * @param idlePower the GPUs' lowest power, which a configured {@code idleWatts} includes
 */
public record GpuAttribution(
        PendingGpuEnergy pending,
        double addedJoules,
        double watts,
        double peakWatts,
        double steadySeconds,
        @Nullable Double nonGpuWatts,
        @Nullable LearnedIdle idlePower) {
    static final GpuAttribution NONE = new GpuAttribution(PendingGpuEnergy.NONE, 0, 0, 0, 0, null, null);

    private static final double CHANGE_SHARE = 0.05;
    private static final double CHANGE_WATTS = 15;

    /**
     * One interval's outcome.
     *
     * @param nonGpuJoules the reported energy that was not the GPUs'
     * @param steady that is exact enough to learn the idle power from
     */
    record Charge(OpenPeriod.GpuShares shares, double nonGpuJoules, boolean steady, GpuAttribution next) {}

    /** How the GPUs' power has moved, up to the end of an interval. */
    private record Trend(double watts, double peakWatts, double steadySeconds) {
        boolean isSteady() {
            return steadySeconds >= LONGEST_LAG_SECONDS;
        }

        /** The most energy that a lagging BMC can have yet to show. */
        double mostLagJoules() {
            return peakWatts * LONGEST_LAG_SECONDS;
        }
    }

    GpuAttribution observe(NodeObservation now, boolean sameBoot, boolean agentWasAway) {
        Double all = now.gpus().isPartial() ? null : now.gpus().watts();
        LearnedIdle seen = all == null ? null : LearnedIdle.of(LearnedIdle.Estimate.of(all), now.meteredUntilMillis());
        return new GpuAttribution(
                pending.observe(now.gpus(), now.gpuHolders(), sameBoot, agentWasAway),
                addedJoules,
                watts,
                peakWatts,
                steadySeconds,
                nonGpuWatts,
                idlePower == null ? seen : seen == null ? idlePower : idlePower.then(seen));
    }

    /** Whether the node's energy must wait, because a GPU is read less often than the node and its part is not known yet. */
    boolean awaitsReading() {
        return !pending.unreadGpus().isEmpty();
    }

    /**
     * Charges the GPUs' energy in one interval.
     *
     * @param scope null if the node had no reading
     * @param cpuJoules those of CPU and memory, which the non-GPU energy cannot be less than
     * @param belowGpus the whole-node reading leaves the GPUs out
     */
    Charge charge(MeterInterval interval, @Nullable Scope scope, double cpuJoules, boolean belowGpus) {
        Trend trend = trendAfter(interval);
        return scope == Scope.Node
                ? chargeWithinReading(interval, trend, cpuJoules)
                : chargeOnTop(interval, trend, belowGpus);
    }

    private Trend trendAfter(MeterInterval interval) {
        double seconds = seconds(interval);
        double now = pending.freshJoules() / seconds;
        boolean changed = Math.abs(now - watts) > Math.max(CHANGE_WATTS, CHANGE_SHARE * Math.max(now, watts));
        double steadyFor = changed ? 0 : steadySeconds + seconds;
        return new Trend(now, steadyFor >= LONGEST_LAG_SECONDS ? now : Math.max(peakWatts, now), steadyFor);
    }

    /** For an interval whose reported energy does not hold the GPUs'. All of theirs is charged at once. */
    private Charge chargeOnTop(MeterInterval interval, Trend trend, boolean belowGpus) {
        // What has waited longer than a BMC lags was in the readings already, and was divided by CPU time.
        boolean shownAlready = steadySeconds >= LONGEST_LAG_SECONDS && !belowGpus;
        double added = shownAlready ? pending.freshJoules() : pending.joules();
        Map<String, EnergyShare> shares = pending.sharesOf(added);
        GpuAttribution next = after(pending.minus(shares, 0), added, trend, null);
        return new Charge(periodShares(shares, next, belowGpus), interval.joules(), !pending.partial(), next);
    }

    private Charge chargeWithinReading(MeterInterval interval, Trend trend, double cpuJoules) {
        double added = interval.hasGap() ? joulesInGap(interval, trend) : 0;
        double fromNode = partOfReading(interval, trend, added, cpuJoules);
        double nonGpu = interval.joules() - fromNode;
        boolean settled = trend.isSteady() && !interval.hasGap();
        Map<String, EnergyShare> shares = pending.sharesOf(added + fromNode);
        // More than this is pending only if the BMC leaves the GPUs out.
        PendingGpuEnergy left = pending.minus(shares, 2 * trend.mostLagJoules());
        GpuAttribution next = after(
                left,
                added,
                trend,
                settled ? Double.valueOf(nonGpuWattsAfter(nonGpu, seconds(interval))) : nonGpuWatts);
        return new Charge(periodShares(shares, next, false), nonGpu, settled && !pending.partial() && nonGpu > 0, next);
    }

    /** The non-GPU power falls at once but rises slowly, since the CPUs are busy for a moment just before a GPU job starts. */
    private double nonGpuWattsAfter(double joules, double seconds) {
        double now = joules / seconds;
        return nonGpuWatts == null
                ? now
                : Math.min(now, nonGpuWatts + Math.max(0, now - nonGpuWatts) * seconds / LONGEST_LAG_SECONDS);
    }

    /**
     * The GPUs' energy in the time for which the node had no reading. If the GPUs had that gap too, as after a reboot,
     * their mean is too low, so their latest power bounds it.
     */
    private double joulesInGap(MeterInterval interval, Trend trend) {
        double measured = Math.max(trend.watts, pending.latestWatts()) * interval.measuredSeconds();
        return Math.max(0, pending.freshJoules() - measured);
    }

    /** The GPUs' joules in the whole-node reading: its excess over the non-GPU power, and at least all that cannot wait. */
    private double partOfReading(MeterInterval interval, Trend trend, double added, double cpuJoules) {
        double waiting = pending.joules() - added;
        double shown = trend.isSteady() || nonGpuWatts == null
                ? pending.freshJoules() - added
                : interval.joules() - nonGpuWatts * interval.measuredSeconds();
        double least = waiting - Math.min(pending.deferrableJoules(), trend.mostLagJoules());
        double most = Math.min(waiting, interval.joules() - cpuJoules);
        return Math.max(0, Math.min(most, Math.max(least, shown)));
    }

    private GpuAttribution after(PendingGpuEnergy left, double added, Trend trend, @Nullable Double newNonGpuWatts) {
        return new GpuAttribution(
                left,
                addedJoules + added,
                trend.watts,
                trend.peakWatts,
                trend.steadySeconds,
                newNonGpuWatts,
                idlePower);
    }

    /** The shares are partial if a GPU had a gap, energy was dropped, a holder was not known, or the BMC left them out. */
    private OpenPeriod.GpuShares periodShares(Map<String, EnergyShare> shares, GpuAttribution next, boolean belowGpus) {
        boolean holdersUnknown =
                shares.getOrDefault(EnergyShare.UNASSIGNED, EnergyShare.NONE).activeJoules() > 0;
        return new OpenPeriod.GpuShares(
                shares, pending.partial() || next.pending.partial() || holdersUnknown || belowGpus);
    }

    /** Never 0, since it is a divisor. */
    private static double seconds(MeterInterval interval) {
        return Math.max(interval.seconds(), 1e-3);
    }

    /** What the GPUs draw when they do nothing, as far as that is known. */
    double idleWatts() {
        return idlePower == null ? watts : idlePower.best().watts();
    }
}
