package io.powermon.agent.attribution;

import static io.powermon.energy.plausibility.Disproof.LONGEST_LAG_SECONDS;

import io.powermon.api.Scope;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the GPUs' part of each interval's metered energy, and leaves the rest to be divided by CPU time.
 *
 * <p>A BMC can lag the GPUs by many seconds. Taking their energy from its reading at once would leave too little rest when
 * a job starts, and too much when it ends. So while the GPUs' power is changing, the rest is taken to stay as it was, and
 * the holders are charged as the BMC catches up.
 *
 * @param addedJoules all GPU energy so far that no whole-node reading held. It is metered on top of the reported total
 * @param watts the GPUs' mean in the last interval
 * @param peakWatts their most since their power was last steady
 * @param restWatts the node without its GPUs, when their power was last steady
 * @param lowest the GPUs' lowest power, which a configured idle power includes
 */
public record GpuAttribution(
        GpuHolderWeights weights,
        double addedJoules,
        double watts,
        double peakWatts,
        double steadySeconds,
        @Nullable Double restWatts,
        @Nullable LearnedIdle lowest) {
    static final GpuAttribution NONE = new GpuAttribution(GpuHolderWeights.NONE, 0, 0, 0, 0, null, null);

    private static final double CHANGE_SHARE = 0.05;
    private static final double CHANGE_WATTS = 15;

    /**
     * One interval's outcome.
     *
     * @param restJoules the reported energy that was not the GPUs'
     * @param steady the rest is exact enough to learn the idle power from
     */
    record Charge(OpenPeriod.GpuShares shares, double restJoules, boolean steady, GpuAttribution next) {}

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

    GpuAttribution observe(Observation now, boolean sameBoot, boolean unseen) {
        Double all = now.gpus().isPartial() ? null : now.gpus().watts();
        LearnedIdle seen = all == null ? null : LearnedIdle.of(LearnedIdle.Estimate.of(all), now.meteredUntilMillis());
        return new GpuAttribution(
                weights.observe(now.gpus(), now.gpuHolders(), sameBoot, unseen),
                addedJoules,
                watts,
                peakWatts,
                steadySeconds,
                restWatts,
                lowest == null ? seen : seen == null ? lowest : lowest.then(seen));
    }

    /** Whether the node's energy must wait, because a GPU is read less often than the node and its part is not known yet. */
    boolean awaitsReading() {
        return !weights.unread().isEmpty();
    }

    /**
     * Charges the GPUs' energy in one interval.
     *
     * @param scope null if the node had no reading
     * @param cpuJoules those of CPU and memory, which the rest cannot be less than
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
        double now = weights.freshJoules() / seconds;
        boolean changed = Math.abs(now - watts) > Math.max(CHANGE_WATTS, CHANGE_SHARE * Math.max(now, watts));
        double steadyFor = changed ? 0 : steadySeconds + seconds;
        return new Trend(now, steadyFor >= LONGEST_LAG_SECONDS ? now : Math.max(peakWatts, now), steadyFor);
    }

    /** The reported energy does not hold the GPUs', so all of theirs is charged at once. */
    private Charge chargeOnTop(MeterInterval interval, Trend trend, boolean belowGpus) {
        // What has waited longer than a BMC lags was in the readings already, and was divided by CPU time.
        boolean shownAlready = steadySeconds >= LONGEST_LAG_SECONDS && !belowGpus;
        double added = shownAlready ? weights.freshJoules() : weights.unchargedJoules();
        Map<String, EnergyShare> shares = weights.divide(added);
        GpuAttribution next = after(weights.after(shares, 0), added, trend, null);
        return new Charge(marked(shares, next, belowGpus), interval.joules(), !weights.partial(), next);
    }

    private Charge chargeWithinReading(MeterInterval interval, Trend trend, double cpuJoules) {
        double added = interval.hasGap() ? joulesInGap(interval, trend) : 0;
        double fromNode = partOfReading(interval, trend, added, cpuJoules);
        double rest = interval.joules() - fromNode;
        boolean settled = trend.isSteady() && !interval.hasGap();
        Map<String, EnergyShare> shares = weights.divide(added + fromNode);
        // More than this is uncharged only if the BMC leaves the GPUs out.
        GpuHolderWeights left = weights.after(shares, 2 * trend.mostLagJoules());
        GpuAttribution next = after(
                left, added, trend, settled ? Double.valueOf(restWattsAfter(rest, seconds(interval))) : restWatts);
        return new Charge(marked(shares, next, false), rest, settled && !weights.partial() && rest > 0, next);
    }

    /** It falls at once but rises slowly, since the CPUs are busy for a moment just before a GPU job starts. */
    private double restWattsAfter(double joules, double seconds) {
        double now = joules / seconds;
        return restWatts == null
                ? now
                : Math.min(now, restWatts + Math.max(0, now - restWatts) * seconds / LONGEST_LAG_SECONDS);
    }

    /** No whole-node reading holds these. The GPUs' mean is too low if they had the gap too, as after a reboot. */
    private double joulesInGap(MeterInterval interval, Trend trend) {
        double measured = Math.max(trend.watts, weights.latestWatts()) * interval.measuredSeconds();
        return Math.max(0, weights.freshJoules() - measured);
    }

    /** The GPUs' joules in the whole-node reading: as many as it seems to show so far, and all that cannot wait. */
    private double partOfReading(MeterInterval interval, Trend trend, double added, double cpuJoules) {
        double uncharged = weights.unchargedJoules() - added;
        double shown = trend.isSteady() || restWatts == null
                ? weights.freshJoules() - added
                : interval.joules() - restWatts * interval.measuredSeconds();
        double least = uncharged - Math.min(weights.deferrableJoules(), trend.mostLagJoules());
        double most = Math.min(uncharged, interval.joules() - cpuJoules);
        return Math.max(0, Math.min(most, Math.max(least, shown)));
    }

    private GpuAttribution after(GpuHolderWeights left, double added, Trend trend, @Nullable Double nowRestWatts) {
        return new GpuAttribution(
                left, addedJoules + added, trend.watts, trend.peakWatts, trend.steadySeconds, nowRestWatts, lowest);
    }

    /** They are partial if a GPU had a gap, energy was dropped, a holder was not known, or the BMC left them out. */
    private OpenPeriod.GpuShares marked(Map<String, EnergyShare> shares, GpuAttribution next, boolean belowGpus) {
        boolean holdersUnknown =
                shares.getOrDefault(EnergyShare.UNASSIGNED, EnergyShare.NONE).activeJoules() > 0;
        return new OpenPeriod.GpuShares(
                shares, weights.partial() || next.weights.partial() || holdersUnknown || belowGpus);
    }

    /** Never 0, since it is a divisor. */
    private static double seconds(MeterInterval interval) {
        return Math.max(interval.seconds(), 1e-3);
    }

    /** What the GPUs draw when they do nothing, as far as that is known. */
    double idleWatts() {
        return lowest == null ? watts : lowest.best().watts();
    }
}
