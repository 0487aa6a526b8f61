package io.powermon.agent.source;

/**
 * One energy counter.
 *
 * @param rangeMicrojoules where it wraps to zero, or {@link #UNKNOWN_RANGE}
 */
public record Counter(String id, long microjoules, long rangeMicrojoules) {
    public static final long UNKNOWN_RANGE = 0;
}
