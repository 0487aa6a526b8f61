package io.powermon.agent.sampling;

import io.powermon.agent.energy.Baseline;
import io.powermon.agent.energy.Span;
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
        @Nullable Power power,
        boolean proven,
        @Nullable Span span,
        @Nullable Baseline baseline) {
    ChainSample withoutSpan() {
        return new ChainSample(sources, power, proven, null, baseline);
    }
}
