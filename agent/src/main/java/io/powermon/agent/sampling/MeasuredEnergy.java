package io.powermon.agent.sampling;

import io.powermon.energy.integration.EnergySpan;
import org.jspecify.annotations.Nullable;

/** Energy with exactly the time that it covers, so that two of these give the mean power between them. */
public record MeasuredEnergy(double joules, double seconds) {
    static final MeasuredEnergy ZERO = new MeasuredEnergy(0, 0);

    MeasuredEnergy plus(@Nullable EnergySpan span) {
        return span == null
                ? this
                : new MeasuredEnergy(joules + span.meanWatts() * span.seconds(), seconds + span.seconds());
    }
}
