package io.powermon.agent.sampling;

import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergySpan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sample of a {@link SourceChain}.
 *
 * @param proven false while the source behind {@code power} is on probation after a fall
 * @param span energy that no earlier sample has carried
 */
record ChainSample(
        List<SourceReport> sources,
        @Nullable MeasuredPower power,
        boolean proven,
        @Nullable EnergySpan span,
        @Nullable CounterBaseline baseline) {
    ChainSample calibrated(double factor) {
        return new ChainSample(
                sources,
                power == null ? null : power.calibrated(factor),
                proven,
                span == null ? null : span.scaled(factor),
                baseline);
    }

    ChainSample plusWatts(double watts) {
        return new ChainSample(
                sources,
                power == null ? null : power.plus(watts),
                proven,
                span == null ? null : span.plusWatts(watts),
                baseline);
    }

    /** A relayed counter moves less often than it is sampled, and the time since it last moved is no gap while it holds. */
    long gapUntil(long usualNanos) {
        return power == null || baseline == null ? usualNanos : Math.min(usualNanos, baseline.atNanos());
    }

    ChainSample withoutSpan() {
        return new ChainSample(sources, power, proven, null, baseline);
    }
}
