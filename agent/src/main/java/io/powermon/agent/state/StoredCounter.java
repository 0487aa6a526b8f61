package io.powermon.agent.state;

import io.powermon.energy.integration.EnergyCounter;

/** An {@link EnergyCounter.State} as the checkpoint and the attribution file store it. */
public record StoredCounter(double joules, double gapSeconds, long bookedUntilNanos) {
    public static StoredCounter of(EnergyCounter.State state) {
        return new StoredCounter(state.joules(), state.gapSeconds(), state.countedUntilNanos());
    }

    public EnergyCounter.State state() {
        return new EnergyCounter.State(joules, gapSeconds, bookedUntilNanos);
    }
}
