package io.powermon.meter.daemon;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.api.Api;
import io.powermon.api.Conditions;
import io.powermon.api.PduReadingBuilder;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatusBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one PowerMeter's status, and decides when it is written. */
final class StatusWrites {
    private static final String READY = "Ready";
    private static final int SERVERS_INTERVAL_SECONDS = 60;
    private static final Duration SERVERS_SHORTEST_GAP = Duration.ofSeconds(10);

    private final Services services;
    private @Nullable PowerMeterStatus written;
    private long writtenNanos;

    StatusWrites(Services services) {
        this.services = services;
        this.writtenNanos = services.clock().nanos();
    }

    /** @param fleetSeconds the shortest interval at which the budget allows writes of every PowerMeter */
    Optional<Writer.Write> next(PowerMeter meter, MeterSummary summary, int fleetSeconds, long nowNanos) {
        boolean hasPdus = !summary.pdus().isEmpty();
        int seconds = Math.max(fleetSeconds, hasPdus ? meter.getSpec().pollSeconds() : SERVERS_INTERVAL_SECONDS);
        PowerMeterStatus status = build(meter, summary, seconds);
        boolean due = MeterLoop.hasPassed(
                Duration.ofSeconds(written == null ? seconds : Math.min(seconds, written.intervalSeconds())),
                writtenNanos,
                nowNanos);
        // After a restart, the last meter's readings stand until every device has been polled.
        boolean news = summary.unpolled() == 0
                && (written == null
                        || (!gist(written).equals(gist(status))
                                && (hasPdus || MeterLoop.hasPassed(SERVERS_SHORTEST_GAP, writtenNanos, nowNanos))));
        if (!due && !news) {
            return Optional.empty();
        }
        // Never urgent, or one PowerMeter's flapping device could let another's readings expire.
        return Optional.of(new Writer.Write(
                "PowerMeter " + summary.meter(),
                false,
                writtenNanos,
                () -> services.cluster().writeStatus(summary.meter(), status),
                () -> {
                    written = status;
                    writtenNanos = nowNanos;
                }));
    }

    /** All but the times, the watts and the energy. */
    private static List<Object> gist(PowerMeterStatus status) {
        return List.of(
                status.conditions(),
                status.problems(),
                status.pdus().stream()
                        .map(pdu -> PduReadingBuilder.builder(pdu)
                                .watts(null)
                                .epoch(null)
                                .joules(0)
                                .measuredMillis(0)
                                .build())
                        .toList());
    }

    private PowerMeterStatus build(PowerMeter meter, MeterSummary summary, int intervalSeconds) {
        List<PowerMeterStatus> earlier =
                Stream.of(written, meter.getStatus()).filter(Objects::nonNull).toList();
        long generation = meter.getMetadata().getGeneration();
        Instant now = services.wallClock().instant();
        var conditions = new Conditions(
                earlier.stream().flatMap(status -> status.conditions().stream()).toList(), generation, now);
        setReady(conditions, meter, summary);
        long lastSequence =
                earlier.stream().mapToLong(PowerMeterStatus::sequence).max().orElse(0);
        return PowerMeterStatusBuilder.builder()
                .observedGeneration(generation)
                .updateTime(Api.timestamp(now))
                .sequence(lastSequence + 1)
                .intervalSeconds(intervalSeconds)
                .measured(summary.answering() + "/" + summary.devices())
                .problems(
                        summary.pdus().isEmpty()
                                ? summary.problems().stream()
                                        .limit(PowerMeterStatus.LISTED_PROBLEMS)
                                        .toList()
                                : List.of())
                .pdus(summary.pdus())
                .conditions(conditions.build())
                .build();
    }

    /** In a large fleet some device is always broken, so one that answers is enough. */
    private static void setReady(Conditions conditions, PowerMeter meter, MeterSummary summary) {
        if (meter.getSpec() == null) {
            conditions.set(
                    READY, false, "UnreadableSpec", "this version of the meter cannot read the spec; upgrade it");
            return;
        }
        String taken =
                summary.taken() == 0 ? "" : "; an older PowerMeter has " + summary.taken() + " of the selected nodes";
        if (summary.devices() == 0) {
            conditions.set(READY, false, "NoDevices", "it has no monitored node; check spec.servers.selector" + taken);
            return;
        }
        String counts = summary.answering() + " of " + summary.devices() + " devices answer" + taken;
        Optional<List<PowerMeterStatus.Problem>> commonest = summary.problems().stream()
                .collect(groupingBy(PowerMeterStatus.Problem::cause, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(comparing(List::size));
        String message = commonest
                .map(same -> "%s. %s on %d, such as %s: %s"
                        .formatted(
                                counts,
                                same.get(0).cause(),
                                same.size(),
                                same.get(0).name(),
                                same.get(0).reason()))
                .orElse(counts);
        if (summary.answering() > 0) {
            conditions.set(READY, true, summary.answering() == summary.devices() ? "AllAnswer" : "SomeAnswer", message);
        } else if (commonest.isPresent()) {
            conditions.set(READY, false, commonest.get().get(0).cause(), message);
        } else {
            conditions.setUnknown(READY, "Starting", message);
        }
    }
}
