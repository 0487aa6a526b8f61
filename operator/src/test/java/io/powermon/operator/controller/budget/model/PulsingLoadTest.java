package io.powermon.operator.controller.budget.model;

import static io.powermon.api.PowerBudgetStatus.State.Over;
import static io.powermon.api.PowerBudgetStatus.State.Warning;
import static io.powermon.api.PowerBudgetStatus.State.Within;
import static io.powermon.operator.controller.budget.model.Hall.pulsing;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One server under a limit of 700 W. */
class PulsingLoadTest {
    private final Hall hall = new Hall();
    private final Hall.Server server = hall.addServer("a", steady(300));

    @BeforeEach
    void beginWithin() {
        hall.putBudget("b", "limitWatts: 700");
        assertThat(after(1).state()).isEqualTo(Within);
    }

    private Group after(int seconds) {
        hall.run(seconds);
        return hall.group("b", "all");
    }

    private void assertStays(State state, int seconds) {
        for (int i = 0; i < seconds; i++) {
            assertThat(after(1).state()).as("at second %d", hall.second).isEqualTo(state);
        }
    }

    /** At 10 s and at 160 s, every report shows 600 W. */
    @ParameterizedTest
    @ValueSource(ints = {1, 10, 160})
    void aMeanOverTheLimitIsOverUntilItEnds(int reportSeconds) {
        hall.reportSeconds = reportSeconds;
        server.watts = pulsing(600, 1400, 5);

        assertThat(after(329)).extracting("state", "watts", "meanWatts").containsExactly(Over, 600L, 1000L);
        assertThat(hall.conditions("b")).contains("600 W of 700 W; its mean over 60 s has reached 1000 W");
        assertThat(after(1).headroomWatts()).isNegative();
        assertThat(after(1).peakWatts()).isGreaterThanOrEqualTo(1000);
        assertStays(Over, 200);
        hall.restartOperator();
        assertStays(Over, 400);
        server.restartAgent();
        assertStays(Over, 400);

        server.watts = steady(300);
        assertThat(after(60 + 2 * reportSeconds).state()).isEqualTo(Within);
    }

    @Test
    void aRestartInTheQuietPartOfASlowPulseClearsNothing() {
        server.watts = pulsing(300, 1400, 30);
        after(119);
        hall.restartOperator();

        assertStays(Over, 20);
        assertThat(hall.conditions("b")).contains("the alert stays until its mean over 60 s is known");
        hall.restartOperator();
        assertThat(after(1).pendingState()).isNull();
        assertStays(Over, 200);
    }

    @Test
    void aMeanBetweenTheThresholdsIsAWarning() {
        server.watts = pulsing(500, 800, 5);

        assertThat(after(120).state()).isEqualTo(Warning);
    }

    @Test
    void pulsesWithALowMeanAndALoadAtTheLimitAreNotOver() {
        server.watts = pulsing(300, 900, 5);
        assertStays(Within, 300);

        server.watts = steady(300);
        after(60);
        server.watts = steady(700);
        assertThat(after(300)).extracting("state", "meanWatts").containsExactly(Warning, 700L);
    }

    @Test
    void aLongerHoldTimeIsTheMeansWindow() {
        hall.putBudget("b", "limitWatts: 700, holdSeconds: 600");
        after(600);
        server.watts = steady(1400);

        assertStays(Within, 179);
        assertThat(after(40).state()).isEqualTo(Over);
    }

    @Test
    void aPdusPulsesCountThoughItsNodeRests() {
        hall.addPdu("a", "{name: b}", pulsing(600, 1400, 5));

        assertThat(after(120)).extracting("state", "meanWatts").containsExactly(Over, 1000L);
    }

    @Test
    void aPdusMeanHoldsThePollsBetweenTwoWrites() {
        hall.meterCountsEnergy = true;
        hall.addPdu("a", "{name: b}", second -> second % Hall.POLL_SECONDS == 0 ? 400 : 1400);

        assertThat(after(120)).extracting("state", "watts", "meanWatts").containsExactly(Over, 400L, 1200L);
    }

    @Test
    void aPduThatIsAlwaysPolledBetweenThePulsesDoesNotHideThem() {
        hall.reportSeconds = 10;
        server.watts = pulsing(600, 1400, 5);
        hall.addPdu("a", "{name: b}", steady(620));

        assertThat(after(120)).extracting("state", "meanWatts").containsExactly(Over, 1000L);
    }

    @Test
    void anEditEndsAnAlertOnlyAboveTheMean() {
        server.watts = pulsing(600, 1400, 5);
        after(119);

        hall.putBudget("b", "limitWatts: 900");
        assertStays(Over, 20);
        hall.putBudget("b", "limitWatts: 2000");
        assertStays(Within, 20);
    }
}
