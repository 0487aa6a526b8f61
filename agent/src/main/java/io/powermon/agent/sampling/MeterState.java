package io.powermon.agent.sampling;

import io.powermon.agent.sampling.gpu.GpuState;
import io.powermon.energy.Component;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergyCounter;
import java.util.Map;

/**
 * All that the next process needs to go on counting, on this boot's monotonic clock.
 *
 * @param counters a component that is missing starts from zero
 * @param gpus by id
 */
public record MeterState(
        Map<Component, EnergyCounter.State> counters,
        EnergyCounter.State reported,
        Map<Component, CounterBaseline> baselines,
        Map<String, GpuState> gpus) {

    public static MeterState zero(long nowNanos) {
        return new MeterState(Map.of(), EnergyCounter.State.zero(nowNanos), Map.of(), Map.of());
    }
}
