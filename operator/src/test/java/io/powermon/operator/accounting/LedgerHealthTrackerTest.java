package io.powermon.operator.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.operator.controller.monitor.model.LedgerHealth.Reason;
import io.powermon.operator.scheduling.FakeClock;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerHealthTrackerTest {
    private final FakeClock clock = new FakeClock();
    private final LedgerHealthTracker tracker = new LedgerHealthTracker(clock);

    private Reason after(long more) {
        clock.advanceSeconds(more);
        return tracker.health().state();
    }

    @Test
    void aPassThatDoesNotEndIsAFailureUntilOneDoes() {
        tracker.reset();
        assertThat(after(30)).isEqualTo(Reason.Starting);
        assertThat(after(1)).isEqualTo(Reason.LedgerFailing);

        tracker.recorded("", List.of(), List.of());
        assertThat(after(30)).isEqualTo(Reason.Recording);
        assertThat(after(1)).isEqualTo(Reason.LedgerFailing);
        assertThat(after(3600)).isEqualTo(Reason.LedgerFailing);
    }

    @Test
    void passesThatRecordNothingAreNoSuccess() {
        tracker.recorded("", List.of(), List.of());
        for (int pass = 0; pass < 3; pass++) {
            assertThat(after(20)).isEqualTo(Reason.Recording);
            tracker.waited();
        }
        assertThat(after(1)).isEqualTo(Reason.Starting);
    }
}
