package io.powermon.agent.state.format;

/** Energy, and the time without a reading, up to a moment of the monotonic clock. */
public record StoredCounter(double joules, double gapSeconds, long untilNanos) {}
