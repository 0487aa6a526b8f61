package io.powermon.operator.controller.drift.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.Drift;
import io.powermon.api.NodePowerSpec.Restarts;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriftPolicyTest {
    private static final Instant START = Fixtures.NOW;

    /** A fleet whose every agent leaks again as soon as it is replaced. Only what the API would hold carries over. */
    private static final class LeakingFleet {
        final Map<String, Restarts> records = new HashMap<>();
        final Map<String, List<Instant>> evictions = new TreeMap<>();
        final Map<String, RestartAction> lastActions = new HashMap<>();

        LeakingFleet(int size, Drift limits, long seed, Duration length) {
            var random = new Random(seed);
            IntStream.range(0, size).forEach(node -> evictions.put("n" + node, new ArrayList<>()));
            for (Instant now = START; now.isBefore(START.plus(length)); now = now.plusMillis(random.nextInt(40_000))) {
                List<FaultyAgent> leaking = evictions.keySet().stream()
                        .map(node -> new FaultyAgent(
                                node,
                                node + "-" + evictions.get(node).size(),
                                "leaks",
                                Duration.ofSeconds(10 + random.nextInt(99)),
                                limits,
                                records.get(node)))
                        .toList();
                List<Instant> lastRestarts = records.values().stream()
                        .map(restarts -> Instant.parse(restarts.lastTime()))
                        .toList();
                for (RestartDecision decision : DriftPolicy.decide(leaking, lastRestarts, size, now)) {
                    String node = decision.agent().node();
                    lastActions.put(node, decision.action());
                    if (decision.toRecord() != null) {
                        records.put(node, decision.toRecord());
                    }
                    // Now and then the operator dies between the record and the eviction.
                    if (decision.action() == RestartAction.Restarting && random.nextInt(5) > 0) {
                        assertThat(records.get(node).lastPodUid())
                                .as("recorded first")
                                .isEqualTo(decision.agent().podUid());
                        evictions.get(node).add(Instant.parse(records.get(node).lastTime()));
                    }
                }
            }
        }
    }

    @Test
    void aRestartThatAWrongClockDatedInTheFutureHoldsUpNoOther() {
        Instant future = START.plus(Duration.ofDays(500));
        var agent = new FaultyAgent(
                "n",
                "pod",
                "leaks",
                DriftPolicy.HOLD,
                Drift.DEFAULTS,
                new Restarts(1, 1, future.toString(), "earlier", null));

        assertThat(DriftPolicy.decide(List.of(agent), List.of(future), 3, START)
                        .get(0)
                        .action())
                .isEqualTo(RestartAction.Restarting);
    }

    @Property(seed = "6", tries = 40)
    void theCapAndTheCoolDownHoldAndThenItGivesUp(
            @ForAll @IntRange(min = 1, max = 40) int size,
            @ForAll @IntRange(min = 10, max = 900) int coolDown,
            @ForAll long seed) {
        var fleet = new LeakingFleet(size, new Drift(Drift.Action.Restart, 3, 64, coolDown), seed, Duration.ofHours(3));

        fleet.evictions.forEach((node, times) -> {
            assertThat(times).hasSize(DriftPolicy.FUTILE_RESTARTS);
            assertThat(fleet.records.get(node).count()).isEqualTo(times.size());
            for (int i = 1; i < times.size(); i++) {
                assertThat(Duration.between(times.get(i - 1), times.get(i)).toSeconds())
                        .isGreaterThanOrEqualTo(coolDown);
            }
            for (Instant from : times) {
                long nodesInWindow = fleet.evictions.values().stream()
                        .filter(other -> other.stream()
                                .anyMatch(time ->
                                        !time.isBefore(from) && time.isBefore(from.plus(DriftPolicy.CAP_WINDOW))))
                        .count();
                assertThat(nodesInWindow).isLessThanOrEqualTo(Math.max(1, size / 10));
            }
        });
        assertThat(fleet.lastActions.values()).containsOnly(RestartAction.GaveUp);
    }

    @Property(seed = "7", tries = 10)
    void warnNeverRestartsOrRecords(@ForAll long seed) {
        var fleet = new LeakingFleet(5, new Drift(Drift.Action.Warn, 3, 64, 10), seed, Duration.ofMinutes(10));

        assertThat(fleet.records).isEmpty();
        assertThat(fleet.lastActions.values()).containsOnly(RestartAction.WarnOnly);
    }

    private static RestartDecision decide(String pod, int seenSeconds, Restarts history, Duration later) {
        return DriftPolicy.decide(
                        List.of(new FaultyAgent(
                                "n", pod, "leaks", Duration.ofSeconds(seenSeconds), Drift.DEFAULTS, history)),
                        List.of(),
                        3,
                        START.plus(later))
                .get(0);
    }

    @Test
    void driftMustLast() {
        assertThat(decide("a", 9, null, Duration.ZERO).action()).isEqualTo(RestartAction.Confirming);
        assertThat(decide("a", 10, null, Duration.ZERO).action()).isEqualTo(RestartAction.Restarting);
    }

    @Test
    void givingUpLastsUntilSomeoneReplacesThePod() {
        var abandoned = new Restarts(3, 3, START.toString(), "c", "d");

        assertThat(decide("d", 99, abandoned, Duration.ofDays(30)).action()).isEqualTo(RestartAction.GaveUp);
        assertThat(decide("e", 99, abandoned, Duration.ofHours(1)).toRecord())
                .extracting(Restarts::count, Restarts::streak)
                .containsExactly(4, 1);
    }

    @Test
    void aRestartThatHelpedForHoursWasNotFutile() {
        assertThat(decide("d", 99, new Restarts(3, 3, START.toString(), "c", null), Duration.ofHours(7))
                        .toRecord()
                        .streak())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "pod-1, 0, WHOLE_NODE, 1",
        "pod-0, 0, WHOLE_NODE, 0",
        "pod-1, -60, WHOLE_NODE, 0",
        "pod-1, 0, STALE, 0",
        "pod-1, 0, UNCONFIRMED, 0"
    })
    void onlyAFreshReportFromTheRunningProcessCounts(
            String pod, int startedSeconds, ReadingState readingState, int leaking) {
        NodeState node = Fixtures.nodeState(
                "n",
                readingState,
                "{handles: {device: 3}, agent: {podUid: %s, startTime: '%s'}}"
                        .formatted(pod, START.plusSeconds(startedSeconds)));

        assertThat(new FaultDetector().update(List.of(node), 0)).hasSize(leaking);
    }

    @ParameterizedTest
    @CsvSource({
        "300, WHOLE_NODE, false, 1",
        "300, UNMEASURED, false, 1",
        "299, WHOLE_NODE, false, 0",
        "300, STALE, false, 0",
        "300, WHOLE_NODE, true, 0"
    })
    void aLongHangIsAFaultUnlessThePodIsAlreadyEnding(
            int seconds, ReadingState readingState, boolean ending, int faulty) {
        NodeState node = Fixtures.nodeState(
                "n",
                readingState,
                "{agent: {podUid: pod-1, startTime: '%s', gpuHangSeconds: %d}}".formatted(START, seconds));
        node.pod().getMetadata().setDeletionTimestamp(ending ? START.toString() : null);

        assertThat(new FaultDetector().update(List.of(node), 0)).hasSize(faulty);
    }
}
