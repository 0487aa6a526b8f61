package io.powermon.ledger.testing;

import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import io.powermon.ledger.db.schema.RetentionBounds;
import io.powermon.ledger.ingest.ClockOffset;
import io.powermon.ledger.ingest.ReceivedRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Made-up periods, and the records that hold them. */
public final class Periods {
    private Periods() {}

    public static PodShare pod(String namespace, String name, long active, long idle) {
        return new PodShare(namespace + "." + name, namespace, name, new Share(active, idle), false, false);
    }

    /** A whole quarter hour in which the system used 10 J, and 20 J idle. */
    public static Period quarter(long sequence, Instant start, PodShare... pods) {
        return new Period(
                sequence,
                start.toString(),
                start.plus(EnergyRecordSpec.QUARTER).toString(),
                900_000,
                "all",
                Scope.Node,
                false,
                null,
                false,
                new Share(10, 20),
                Share.NONE,
                List.of(pods));
    }

    /** A whole quarter hour in which the node had no reading. */
    public static Period unmeasured(long sequence, Instant start, PodShare... pods) {
        return new Period(
                sequence,
                start.toString(),
                start.plus(EnergyRecordSpec.QUARTER).toString(),
                0,
                "all",
                null,
                false,
                null,
                false,
                Share.NONE,
                Share.NONE,
                List.of(pods));
    }

    /** {@code parts} are by the pod's UID. */
    public static Period withGpus(
            Period period, GpuCoverage coverage, GpuShare unassigned, Map<String, GpuShare> parts) {
        return new Period(
                period.sequenceNumber(),
                period.startTime(),
                period.endTime(),
                period.measuredMillis(),
                period.monitor(),
                period.scope(),
                period.gpus(),
                coverage,
                period.noBaseline(),
                period.system(),
                period.unassigned().withGpu(unassigned),
                period.pods().stream()
                        .map(pod -> new PodShare(
                                pod.uid(),
                                pod.namespace(),
                                pod.name(),
                                pod.share().withGpu(parts.getOrDefault(pod.uid(), GpuShare.NONE)),
                                pod.partial(),
                                pod.ended()))
                        .toList());
    }

    public static ReceivedRecord recordOf(String node, Period... periods) {
        return recordOf(node, Duration.ZERO, periods);
    }

    public static ReceivedRecord recordOf(String node, Duration clockAhead, Period... periods) {
        return new ReceivedRecord(
                node, false, EnergyRecordSpec.of("e", List.of(periods)), new ClockOffset(clockAhead.toSeconds()));
    }

    public static Instant quarterOf(Instant time) {
        return Instant.ofEpochSecond(RetentionBounds.quarterOf(time.getEpochSecond()));
    }
}
