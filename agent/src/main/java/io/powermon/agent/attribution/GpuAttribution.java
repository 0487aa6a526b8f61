package io.powermon.agent.attribution;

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

    private static final double LONGEST_LAG_SECONDS = 30;
    private static final double CHANGE_SHARE = 0.05;
    private static final double CHANGE_WATTS = 15;

    /**
     * One interval's outcome.
     *
     * @param restJoules the reported energy that was not the GPUs'
     * @param steady the rest is exact enough to learn the idle power from
     */
    record Charge(OpenPeriod.GpuShares shares, double restJoules, boolean steady, GpuAttribution next) {}

    GpuAttribution observe(Observation now, boolean sameBoot, boolean unseen) {
        Double all = now.gpus().isPartial() ? null : now.gpus().watts();
        LearnedIdle seen = all == null ? null : LearnedIdle.of(all, now.meteredUntilMillis());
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

    /** {@code scope} is null if the node had no reading. */
    Charge charge(MeterInterval interval, @Nullable Scope scope) {
        double seconds = Math.max(interval.seconds(), 1e-3);
        double nowWatts = weights.freshJoules() / seconds;
        boolean changed = Math.abs(nowWatts - watts) > Math.max(CHANGE_WATTS, CHANGE_SHARE * Math.max(nowWatts, watts));
        double nowSteadySeconds = changed ? 0 : steadySeconds + seconds;
        boolean steady = nowSteadySeconds >= LONGEST_LAG_SECONDS;
        double nowPeakWatts = steady ? nowWatts : Math.max(peakWatts, nowWatts);
        double allowance = nowPeakWatts * LONGEST_LAG_SECONDS;

        // No whole-node reading holds the GPUs' energy for a gap.
        double added = scope != Scope.Node
                ? weights.unchargedJoules()
                : interval.hasGap() ? weights.freshJoules() * (1 - interval.measuredSeconds() / seconds) : 0;
        double fromNode = 0;
        if (scope == Scope.Node) {
            double all = weights.unchargedJoules() - added;
            double wanted = steady || restWatts == null
                    ? weights.freshJoules() - added
                    : interval.joules() - restWatts * interval.measuredSeconds();
            double least = all - Math.min(weights.deferrableJoules(), allowance);
            fromNode = Math.max(0, Math.min(Math.min(all, interval.joules()), Math.max(least, wanted)));
        }
        Map<String, EnergyShare> shares = weights.divide(added + fromNode, 0, false);
        // More than this is uncharged only if the BMC leaves the GPUs out.
        GpuHolderWeights after = weights.after(shares, 2 * allowance);

        boolean exact = steady && !weights.partial() && !interval.hasGap();
        boolean holdersUnknown =
                shares.getOrDefault(EnergyShare.UNASSIGNED, EnergyShare.NONE).activeJoules() > 0;
        double rest = interval.joules() - fromNode;
        var next = new GpuAttribution(
                after,
                addedJoules + added,
                nowWatts,
                nowPeakWatts,
                nowSteadySeconds,
                scope != Scope.Node ? null : steady && !interval.hasGap() ? Double.valueOf(rest / seconds) : restWatts,
                lowest);
        return new Charge(
                new OpenPeriod.GpuShares(shares, weights.partial() || after.partial() || holdersUnknown),
                rest,
                scope == Scope.Node ? exact && rest > 0 : !weights.partial(),
                next);
    }

    /** What the GPUs draw when they do nothing, as far as that is known. */
    double idleWatts() {
        return lowest == null ? watts : lowest.watts();
    }
}
