package io.powermon.operator.controller.sync;

import io.powermon.api.Conditions;
import io.powermon.api.PduReadingBuilder;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatusBuilder;
import io.powermon.operator.controller.node.model.NodeMeter;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.kube.write.model.WritePriority;
import io.powermon.operator.scheduling.OperatorClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Takes the figures out of a PowerMeter whose status the meter no longer writes. The meter's next write undoes that. */
final class StaleMeterMarker {
    private static final String REASON = "Stale";

    /** A mark that is refused, or that a broken watch never shows, must not be repeated in every pass. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(20);

    private final BiConsumer<PowerMeter, PowerMeterStatus> sender;
    private final WriteSubmitter queue;
    private final OperatorClock clock;
    private final Map<String, Long> sentNanos = new ConcurrentHashMap<>();

    /** {@code sender} must fail if the PowerMeter has changed since it was cached, since the meter may be back. */
    StaleMeterMarker(BiConsumer<PowerMeter, PowerMeterStatus> sender, WriteSubmitter queue, OperatorClock clock) {
        this.sender = sender;
        this.queue = queue;
        this.clock = clock;
    }

    void reconcile(List<PowerMeter> overdue) {
        sentNanos.values().removeIf(sent -> clock.since(sent).compareTo(RETRY_PAUSE) >= 0);
        for (PowerMeter meter : overdue) {
            String key = "the status of PowerMeter " + meter.getMetadata().getName();
            if (!isMarked(meter) && !sentNanos.containsKey(key)) {
                queue.submit(new Write(key, WritePriority.STALE_MARK, () -> {
                    sentNanos.put(key, clock.nanoTime());
                    sender.accept(meter, marked(meter));
                }));
            }
        }
    }

    private static boolean isMarked(PowerMeter meter) {
        return meter.getStatus().conditions().stream().anyMatch(condition -> REASON.equals(condition.reason()));
    }

    /** Keeps what the next meter goes on from. That includes the sequence, so no budget takes this for a reading. */
    private PowerMeterStatus marked(PowerMeter meter) {
        PowerMeterStatus last = meter.getStatus();
        var conditions = new Conditions(last.conditions(), meter.getMetadata().getGeneration(), clock.instant());
        conditions.set("Ready", false, REASON, NodeMeter.STOPPED_REASON);
        return PowerMeterStatusBuilder.builder(last)
                .measured(null)
                .problems(List.of())
                .pdus(last.pdus().stream()
                        .map(pdu -> PduReadingBuilder.builder(pdu)
                                .state(null)
                                .cause(null)
                                .reason(NodeMeter.STOPPED_REASON)
                                .watts(null)
                                .build())
                        .toList())
                .conditions(conditions.build())
                .build();
    }
}
