package io.powermon.operator.controller.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.scheduling.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReconcileTriggersTest {
    private final FakeClock clock = new FakeClock();
    private final ReconcileTriggers triggers = new ReconcileTriggers(clock);
    private final List<String> reconciled = new ArrayList<>();
    private final EventSource<?, PowerMonitor> source =
            triggers.afterEachPass(() -> Stream.of(new ResourceID("all")), Duration.ofSeconds(2));

    @BeforeEach
    void start() {
        source.setEventHandler(event -> reconciled.add(event.getRelatedCustomResourceID()
                        .getName() + " at " + clock.since(0).toSeconds()));
        source.start();
    }

    private void eachSecond(int seconds, Runnable step) {
        for (int i = 0; i < seconds; i++) {
            clock.advanceSeconds(1);
            step.run();
        }
    }

    @Test
    void passesTriggerReconcilesNoCloserThanTheGapThoughTheWallClockIsSetBack() {
        clock.step(Duration.ofDays(-1));
        eachSecond(7, () -> {
            triggers.passEnded();
            triggers.fireIfPassIsLate();
        });

        assertThat(reconciled).containsExactly("all at 2", "all at 4", "all at 6");
    }

    @Test
    void reconcilesGoOnWhileThePassHangs() {
        eachSecond(11, triggers::fireIfPassIsLate);

        assertThat(reconciled).containsExactly("all at 5", "all at 10");
    }
}
