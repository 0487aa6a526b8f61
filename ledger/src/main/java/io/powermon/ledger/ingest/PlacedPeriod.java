package io.powermon.ledger.ingest;

import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.db.schema.Sums;
import io.powermon.ledger.db.schema.Usage;
import io.powermon.ledger.db.schema.Workload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A period that has passed its checks, with its time on the ledger's clock and its energy by workload.
 *
 * @param total the node's
 * @param filing if it is late, its energy is marked so and has no measured time
 */
record PlacedPeriod(
        String node, String monitor, Interval time, BucketIds.Filing filing, Usage total, List<Line> lines) {
    /** A period's times are cut to whole seconds. */
    private static final int ROUNDING_SECONDS = 2;

    /** {@code pod} is null for energy that is no pod's. */
    record Line(Workload workload, @Nullable PodShare pod, Usage usage, long unusedGpuJoules) {
        /** Some lines only say that a pod has ended. */
        boolean isStored() {
            return usage.energy().joules() > 0
                    || (pod != null && (pod.partial() || usage.energy().scope() != null));
        }
    }

    static PlacedPeriod of(
            ReceivedRecord record, Period period, Interval time, BucketIds.Filing filing, Owners owners) {
        int flags = Sums.flagsOf(period, record.gpus()) | (filing.isLate() ? Sums.LATE : 0);
        GpuShare unheld = period.unassigned().gpuOrNone();
        List<Line> lines = new ArrayList<>();
        lines.add(overhead(Names.SYSTEM, sums(period.system(), flags), Sums.NONE));
        lines.add(overhead(
                Names.UNASSIGNED,
                sums(period.unassigned(), flags),
                new Sums(unheld.activeJoules(), unheld.idleJoules(), 0, 0)));
        for (PodShare pod : period.pods()) {
            GpuShare held = pod.share().gpuOrNone();
            var gpu = new Sums(held.joules(), 0, 0, held.estimated() ? Sums.GPU_ESTIMATED : 0);
            lines.add(new Line(
                    owners.workloadOf(pod),
                    pod,
                    new Usage(
                            sums(pod.share(), flags | (pod.partial() ? Sums.PARTIAL : 0)),
                            gpu.joules() > 0 ? gpu : Sums.NONE,
                            0),
                    held.unusedJoules()));
        }
        Usage sum = lines.stream().map(Line::usage).reduce(Usage.NONE, Usage::plus);
        // A node's own figure is measured, however it was divided among pods.
        var total = new Usage(
                new Sums(
                        sum.energy().activeJoules(),
                        sum.energy().idleJoules(),
                        filing.isLate() ? 0 : period.measuredMillis(),
                        flags),
                new Sums(sum.gpu().activeJoules(), sum.gpu().idleJoules(), 0, 0),
                0);
        return new PlacedPeriod(record.node(), Names.storable(period.monitor()), time, filing, total, lines);
    }

    private static Line overhead(String name, Sums energy, Sums gpu) {
        return new Line(Workload.overhead(name), null, new Usage(energy, gpu, 0), 0);
    }

    private static Sums sums(Share share, int flags) {
        return new Sums(share.activeJoules(), share.idleJoules(), 0, flags);
    }

    /** GPUs are metered while the node is not, so its energy divided by its measured time would be too high. */
    boolean hasUntimedEnergy() {
        return total.gpu().joules() > 0 && total.energy().measuredMillis() < 1000 * (time.seconds() - ROUNDING_SECONDS);
    }
}
