package io.powermon.energy.integration;

/** Energy, and the time for which it holds nothing. Neither ever falls. */
public record Total(double joules, double gapSeconds) {
    public static final Total ZERO = new Total(0, 0);

    public Total plusGap(double seconds) {
        return new Total(joules, gapSeconds + seconds);
    }
}
