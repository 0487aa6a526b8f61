package io.powermon.ledger.ingest;

import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Takes a period, and says why no working agent can have sent it, if that is so. */
final class PeriodCheck {
    /** A period each microsecond would take 30 years to get here. */
    private static final long MAX_SEQUENCE = 1_000_000_000_000_000L;

    /** Times are cut to whole seconds, and the agent smooths over small steps of its clock. */
    private static final long SLACK_SECONDS = 5;

    /** The agent measures on a monotonic clock, and chrony slews the wall clock by up to a twelfth. */
    private static final double SLEW = 1.1;

    private PeriodCheck() {}

    /** A receipt for any other would make every later period look like a repeat. */
    static boolean hasUsableSequence(Period period) {
        return period.sequenceNumber() <= MAX_SEQUENCE;
    }

    /** Empty if the period is possible. */
    static Optional<String> faultOf(Period period) {
        return faultOfTotals(period)
                .or(() -> holdsItsGpuEnergy(period)
                        ? Optional.empty()
                        : Optional.of("its GPU energy is not a part of its shares"));
    }

    private static boolean holdsItsGpuEnergy(Period period) {
        return period.system().gpu() == null
                && period.pods().stream()
                        .allMatch(pod -> pod.share().gpuOrNone().idleJoules() == 0)
                && period.shares().allMatch(share -> {
                    GpuShare gpu = share.gpu();
                    return gpu == null
                            || (period.gpuCoverage() != null
                                    && isWithin(gpu.unusedJoules(), gpu.activeJoules())
                                    && isWithin(gpu.activeJoules(), share.activeJoules())
                                    && isWithin(gpu.idleJoules(), share.idleJoules()));
                });
    }

    private static boolean isWithin(long part, long whole) {
        return part >= 0 && part <= whole;
    }

    private static Optional<String> faultOfTotals(Period period) {
        if (!hasUsableSequence(period)) {
            return Optional.of("its sequence number is impossible");
        }
        Instant start = Api.instant(period.startTime()).orElse(null);
        Instant end = Api.instant(period.endTime()).orElse(null);
        if (start == null || end == null) {
            return Optional.of("its start or end is not a time");
        }
        if (end.isBefore(start)
                || end.getEpochSecond() - start.getEpochSecond() > EnergyRecordSpec.QUARTER.toSeconds()) {
            return Optional.of("it does not end within a quarter hour after its start");
        }
        long seconds = Duration.between(start, end).toSeconds();
        double longest = seconds * SLEW + SLACK_SECONDS;
        if (period.measuredMillis() < 0 || period.measuredMillis() > longest * 1000) {
            return Optional.of("it claims %d ms of readings in %d s".formatted(period.measuredMillis(), seconds));
        }
        if (period.shares().anyMatch(share -> share.activeJoules() < 0 || share.idleJoules() < 0)) {
            return Optional.of("it has negative energy");
        }
        // As doubles, since the sum may not fit a long.
        double joules = period.shares()
                .mapToDouble(share -> (double) share.activeJoules() + share.idleJoules())
                .sum();
        return joules > longest * Api.MAX_NODE_WATTS
                ? Optional.of(
                        "it claims %.0f J in %d s, which is over %d W".formatted(joules, seconds, Api.MAX_NODE_WATTS))
                : Optional.empty();
    }
}
