package io.powermon.agent.kube.nodepower;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.daemon.AgentState;
import io.powermon.agent.daemon.GpuHolderLookup;
import io.powermon.agent.host.handles.HandleCounts;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerSpecBuilder;
import io.powermon.api.SettingsBuilder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportScheduleTest {
    private static final long SECOND = 1_000_000_000;
    private static final NodePowerSpec SMALL_FLEET = spec(1, false);
    private static final NodePowerSpec LARGE_FLEET = spec(160, false);
    private static final NodePowerSpec EXPRESS = spec(160, true);

    private final Random random = new Random(1);

    private static NodePowerSpec spec(int fleetInterval, boolean express) {
        return NodePowerSpecBuilder.builder()
                .monitor("all")
                .joinTime("")
                .settings(SettingsBuilder.builder().build())
                .fleetIntervalSeconds(fleetInterval)
                .express(express)
                .build();
    }

    /** Writes by second, of 5,000 agents that start together. The first 750 are express. */
    private int[] writesOfAFleet(ReportTrigger news, int seconds) {
        int[] writes = new int[seconds];
        for (int agent = 0; agent < 5000; agent++) {
            NodePowerSpec spec = agent < 750 ? EXPRESS : LARGE_FLEET;
            var schedule = new ReportSchedule(random);
            for (int second = agent % 5; second < seconds; second++) {
                if (schedule.remaining(spec, news, second * SECOND) <= 0) {
                    schedule.sent(spec, second * SECOND);
                    writes[second]++;
                }
            }
        }
        return writes;
    }

    private static double busiestTenSeconds(int[] writes) {
        return IntStream.range(0, writes.length - 10)
                .mapToDouble(from -> Arrays.stream(writes, from, from + 10).sum() / 10.0)
                .max()
                .orElseThrow();
    }

    @Test
    void onASmallFleetNewsIsSentAtOnceAndRoutineWaitsForTheInterval() {
        var schedule = new ReportSchedule(random);
        assertThat(schedule.remaining(SMALL_FLEET, ReportTrigger.NONE, 0)).isLessThan(SECOND);
        schedule.sent(SMALL_FLEET, 0);

        assertThat(schedule.remaining(SMALL_FLEET, ReportTrigger.NONE, 0)).isBetween(10 * SECOND, 11 * SECOND);
        assertThat(schedule.remaining(SMALL_FLEET, ReportTrigger.HEALTH, 2 * SECOND))
                .isLessThan(SECOND);
    }

    @Test
    void onlyANodeThatHasNeverReportedSkipsTheWaitAfterItsStart() {
        var restarted = new ReportSchedule(random);
        var joined = new ReportSchedule(random);
        joined.makeFirstDue(0);

        assertThat(restarted.remaining(LARGE_FLEET, ReportTrigger.NONE, 0)).isBetween(SECOND, 80 * SECOND);
        assertThat(joined.remaining(LARGE_FLEET, ReportTrigger.NONE, 0)).isZero();
    }

    @Test
    void aPermitReleasesNewsThatWasWaiting() {
        var schedule = new ReportSchedule(random);
        schedule.remaining(LARGE_FLEET, ReportTrigger.NONE, 0);
        schedule.sent(LARGE_FLEET, 0);

        assertThat(schedule.remaining(LARGE_FLEET, ReportTrigger.WATTS, SECOND)).isGreaterThan(5 * SECOND);
        assertThat(schedule.remaining(EXPRESS, ReportTrigger.WATTS, 3 * SECOND)).isLessThanOrEqualTo(0);
    }

    @Test
    void aFleetThatStartsTogetherStaysWithinTwiceTheBudget() {
        assertThat(busiestTenSeconds(writesOfAFleet(ReportTrigger.NONE, 400))).isLessThan(100);
    }

    @Test
    void aFleetWhoseWattsNeverRestStaysWithinTheBudget() {
        int[] writes = writesOfAFleet(ReportTrigger.WATTS, 3000);

        assertThat(Arrays.stream(writes, 1000, 3000).average().orElseThrow()).isBetween(40.0, 50.0);
    }

    @Test
    void aFleetReturnsFromATenMinuteOutageWithoutAStampede() {
        int[] attempts = new int[2000];
        for (int agent = 0; agent < 5000; agent++) {
            var schedule = new ReportSchedule(random);
            long nanos = 0;
            while (nanos < 600 * SECOND) {
                nanos += schedule.failed(LARGE_FLEET);
            }
            attempts[(int) (nanos / SECOND)]++;
        }
        assertThat(busiestTenSeconds(attempts)).isLessThan(50);
        assertThat(Arrays.stream(attempts, 600, 600 + 3 * 160).sum())
                .as("back before they are stale")
                .isEqualTo(5000);
    }

    @ParameterizedTest
    @CsvSource({"300, 329, NONE", "300, 330, WATTS", "300, 270, WATTS", "60, 80, NONE", "300, 0, HEALTH"})
    void aLargeChangeTriggersAReport(double before, double after, ReportTrigger trigger) {
        Function<Double, AgentState> at = watts -> new AgentState(
                MeterRig.ofNode(FakeSource.bmc("dcmi", watts)).run(1),
                GpuHolderLookup.Result.NONE,
                new HandleCounts(0, 9, 9),
                null,
                null,
                true,
                true,
                false);

        assertThat(ReportTrigger.since(at.apply(before), at.apply(after))).isEqualTo(trigger);
    }
}
