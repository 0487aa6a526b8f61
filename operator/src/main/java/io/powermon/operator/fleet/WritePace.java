package io.powermon.operator.fleet;

/** A token bucket for the operator's per-node writes. They get what the agents' reports leave of the budget. */
public final class WritePace {
    private static final double BURST_SECONDS = 2;
    private static final double SMALLEST_SHARE = 0.15;
    private static final double LARGEST_SHARE = 0.9;

    private final int writesPerSecond;
    private double tokens;
    private long refilledNanos;

    public WritePace(int writesPerSecond, long nowNanos) {
        this.writesPerSecond = writesPerSecond;
        this.refilledNanos = nowNanos;
    }

    public void refill(double reportsPerSecond, long nowNanos) {
        double rate = Math.max(writesPerSecond * SMALLEST_SHARE, writesPerSecond * LARGEST_SHARE - reportsPerSecond);
        tokens = Math.min(tokens + rate * (nowNanos - refilledNanos) / 1e9, Math.max(3, rate * BURST_SECONDS));
        refilledNanos = nowNanos;
    }

    void drain() {
        tokens = 0;
    }

    public boolean tryTake(int writes) {
        if (tokens < writes) {
            return false;
        }
        tokens -= writes;
        return true;
    }
}
