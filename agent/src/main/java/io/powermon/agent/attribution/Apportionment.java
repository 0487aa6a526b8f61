package io.powermon.agent.attribution;

/** Whole parts that add up exactly, each within one of its true share. */
final class Apportionment {
    private Apportionment() {}

    /** Rounds the running sum, not each part. With no weight at all, the last part takes the total. */
    static long[] of(long total, double[] weights) {
        double sum = 0;
        for (double weight : weights) {
            sum += weight;
        }
        long[] parts = new long[weights.length];
        double running = 0;
        long given = 0;
        for (int i = 0; i < weights.length; i++) {
            running += weights[i];
            long due = i == weights.length - 1 ? total : sum == 0 ? 0 : Math.round(total * (running / sum));
            parts[i] = due - given;
            given = due;
        }
        return parts;
    }
}
