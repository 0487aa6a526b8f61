package io.powermon.operator.controller.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.operator.controller.budget.model.Pdu;
import io.powermon.operator.controller.budget.model.PduReadings;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.kube.write.WriteSubmitter;
import io.powermon.operator.kube.write.model.Write;
import io.powermon.operator.scheduling.FakeClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The meter wrote once, and that holds for 40 s. */
class StaleMeterMarkerTest {
    private static final String HANDOVER =
            "name: a, retryTime: '2027-01-01T00:30:00Z', session: /s/1, units: 2, epoch: e, joules: 9000, measuredMillis: 10000";

    private final FakeClock clock = new FakeClock();
    private final List<PowerMeterStatus> sent = new ArrayList<>();
    private final PowerMeter meter = Fixtures.parse("""
            {metadata: {name: hall, uid: m, generation: 1}, spec: {pdus: [{name: a, budgets: [{name: racks}]}]},
             status: {sequence: 7, intervalSeconds: 10, updateTime: '2027-01-01T00:00:00Z', measured: 1/1,
                      pdus: [{%s, state: Working, reason: its inlet, watts: 900}],
                      conditions: [{type: Ready, status: 'True', reason: AllAnswer}]}}""".formatted(HANDOVER), PowerMeter.class);
    private final StaleMeterMarker marker = new StaleMeterMarker(
            (any, status) -> sent.add(status),
            new WriteSubmitter() {
                @Override
                public void submit(Write write) {
                    write.action().run();
                }

                @Override
                public void withdraw(String key) {}
            },
            clock);
    private PduReadings readings = new PduReadings();

    /** Returns what budgets get of the PDUs in the last pass. */
    private Map<String, Map<String, List<Pdu>>> passFor(int seconds) {
        Map<String, Map<String, List<Pdu>>> pdus = Map.of();
        for (int second = 0; second < seconds; second++) {
            clock.advanceSeconds(1);
            pdus = readings.update(List.of(meter), 0, clock.nanoTime());
            marker.reconcile(readings.overdueMeters());
        }
        return pdus;
    }

    @Test
    void anOverdueStatusLosesItsFiguresAndKeepsWhatTheNextMeterNeeds() {
        passFor(41);
        assertThat(sent).isEmpty();
        passFor(1);

        assertThat(sent)
                .containsExactly(Fixtures.parse(
                        """
                {sequence: 7, intervalSeconds: 10, updateTime: '2027-01-01T00:00:00Z', pdus: [{%1$s, reason: %2$s}],
                 conditions: [{type: Ready, status: 'False', reason: Stale, message: %2$s,
                               observedGeneration: 1, lastTransitionTime: '%3$s'}]}""".formatted(HANDOVER, "powermon-meter has stopped writing; check its pod", clock.instant()),
                        PowerMeterStatus.class));
    }

    @Test
    void theMarkIsWrittenOnceAndChangesNothingForBudgets() {
        var before = passFor(42);
        meter.setStatus(sent.get(0));
        assertThat(passFor(1)).isEqualTo(before);

        readings = new PduReadings();
        assertThat(passFor(1)).as("after a restart").isEqualTo(before);
        passFor(100);
        assertThat(sent).hasSize(1);
    }

    @Test
    void aMarkThatDoesNotArriveIsRepeatedOnlyAfterAPause() {
        passFor(42 + 19);
        assertThat(sent).hasSize(1);
        passFor(1);
        assertThat(sent).hasSize(2);
    }

    @Test
    void aPowerMeterOfServersIsMarkedToo() {
        PowerMeter servers = Fixtures.parse("""
                {spec: {servers: {addressAnnotation: bmc}},
                 status: {sequence: 1, intervalSeconds: 10, measured: 3/4, problems: [{name: n1, cause: Timeout}]}}""", PowerMeter.class);
        meter.setSpec(servers.getSpec());
        meter.setStatus(servers.getStatus());
        passFor(42);

        assertThat(sent).singleElement().extracting("measured", "problems").containsExactly(null, List.of());
    }
}
