package io.powermon.energy.reading;

/**
 * One read of a hardware energy counter.
 *
 * @param rangeMicrojoules where it wraps to zero, or {@link #UNKNOWN_RANGE}
 */
public record CounterValue(String id, long microjoules, long rangeMicrojoules) {
    public static final long UNKNOWN_RANGE = 0;
}
