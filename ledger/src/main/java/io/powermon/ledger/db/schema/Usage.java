package io.powermon.ledger.db.schema;

import io.powermon.energy.Apportionment;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * All that is summed for a group.
 *
 * @param gpu the part of {@code energy} that was GPUs'
 * @param reservedJoules the idle energy that it gets by its requests. That replaces the idle part of {@code energy}
 */
public record Usage(Sums energy, Sums gpu, long reservedJoules) {
    public static final Usage NONE = new Usage(Sums.NONE, Sums.NONE, 0);

    /** From a row of an {@link EnergyTable}. A query may read millions, so it skips the columns that must be 0. */
    public static Usage in(ResultSet row, long measuredMillis) throws SQLException {
        int flags = row.getInt("flags");
        return new Usage(
                new Sums(row.getLong("active"), row.getLong("idle"), measuredMillis, flags & ~Sums.GPU_ESTIMATED),
                (flags & Sums.GPUS_MEASURED) == 0
                        ? Sums.NONE
                        : new Sums(row.getLong("gpu_active"), row.getLong("gpu_idle"), 0, flags & Sums.GPU_ESTIMATED),
                row.getLong("reserved"));
    }

    public Usage plus(Usage other) {
        return new Usage(energy.plus(other.energy), gpu.plus(other.gpu), reservedJoules + other.reservedJoules);
    }

    public Usage withMeasuredMillis(long millis) {
        return new Usage(
                new Sums(energy.activeJoules(), energy.idleJoules(), millis, energy.flags()), gpu, reservedJoules);
    }

    /** The GPUs' energy and the rest are cut apart, so that in each part the GPUs' stays within the whole. */
    public List<Usage> split(double[] weights) {
        if (weights.length == 1) {
            return List.of(this);
        }
        Sums rest = energy.minus(gpu);
        long[] active = Apportionment.of(rest.activeJoules(), weights);
        long[] idle = Apportionment.of(rest.idleJoules(), weights);
        long[] gpuActive = Apportionment.of(gpu.activeJoules(), weights);
        long[] gpuIdle = Apportionment.of(gpu.idleJoules(), weights);
        long[] reserved = Apportionment.of(reservedJoules, weights);
        return IntStream.range(0, weights.length)
                .mapToObj(i -> new Usage(
                        new Sums(active[i] + gpuActive[i], idle[i] + gpuIdle[i], 0, rest.flags()),
                        new Sums(gpuActive[i], gpuIdle[i], 0, gpu.flags()),
                        reserved[i]))
                .toList();
    }
}
