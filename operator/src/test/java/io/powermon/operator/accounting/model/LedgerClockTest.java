package io.powermon.operator.accounting.model;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.ingest.ClockOffset;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerClockTest {
    private static final Instant RIGHT = Instant.parse("2026-12-25T12:00:00Z");
    private static final Instant AHEAD = RIGHT.plus(ofDays(70));

    private Instant own = RIGHT;
    private long nanos;
    private final LedgerClock clock = new LedgerClock(() -> own, () -> nanos);

    @Test
    void theOperatorAndTheNodeThatItRunsOnAreOutvoted() {
        own = AHEAD;
        for (List<Instant> nodes : List.of(List.<Instant>of(), List.of(AHEAD), List.of(AHEAD, AHEAD, RIGHT, RIGHT))) {
            clock.check(RIGHT, nodes);
            assertThat(List.of(clock.now(), clock.earliest(), clock.latest())).containsExactly(RIGHT, RIGHT, AHEAD);
        }
        assertThat(clock.problem().orElseThrow()).startsWith("the operator's clock is 70 days ahead");

        own = RIGHT;
        clock.check(RIGHT, List.of(RIGHT, Instant.MAX));
        assertThat(clock.problem()).isEmpty();
    }

    @Test
    void theApiServerIsOutvotedByTheOperatorAndMostNodes() {
        clock.check(AHEAD, List.of(RIGHT, RIGHT, AHEAD));

        assertThat(List.of(clock.now(), clock.earliest())).containsOnly(RIGHT);
        assertThat(clock.offsetOf(RIGHT, AHEAD)).isEqualTo(ClockOffset.NONE);
        assertThat(clock.problem().orElseThrow()).startsWith("the API server's clock is 70 days ahead");
    }

    @Test
    void theNodesKeepAWrongControlPlaneHostFromDeletingOrRepairing() {
        own = AHEAD;
        clock.check(AHEAD, List.of(AHEAD, RIGHT, RIGHT));
        assertThat(clock.earliest()).isEqualTo(RIGHT);
        assertThat(clock.problem().orElseThrow()).startsWith("most nodes' clocks are 70 days behind, or else");

        own = RIGHT.minus(ofDays(70));
        clock.check(own, List.of(own, RIGHT));
        assertThat(clock.latest()).isEqualTo(RIGHT);
    }

    @Test
    void aStepBetweenTwoChecksChangesNothing() {
        clock.check(RIGHT.minusSeconds(1), List.of());
        own = AHEAD;
        nanos += 5_000_000_000L;

        assertThat(List.of(clock.now(), clock.latest())).containsOnly(RIGHT.plusSeconds(5));
    }
}
