package io.powermon.agent.energy;

import org.jspecify.annotations.Nullable;

/** All that the next process needs to go on counting, on this boot's monotonic clock. */
public record Balances(
        Account.Balance node,
        Account.Balance cpuAndMemory,
        Account.Balance reported,
        @Nullable Baseline cpuBaseline) {
    public static Balances zero(long nowNanos) {
        var zero = new Account.Balance(0, 0, nowNanos);
        return new Balances(zero, zero, zero, null);
    }
}
