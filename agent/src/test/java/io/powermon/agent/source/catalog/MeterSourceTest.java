package io.powermon.agent.source.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.sampling.MeasuredEnergy;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.state.TotalsMapper;
import io.powermon.agent.state.format.StoredTotals;
import io.powermon.api.MeterReading;
import io.powermon.api.MeterReading.State;
import io.powermon.api.MeterReadingBuilder;
import io.powermon.api.PowerMonitorSpec;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceState;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node of 400 W, of which RAPL sees 100 W. The meter writes every 30 s, and the agent samples every 5 s. */
class MeterSourceTest {
    private final FakeClock clock = new FakeClock();
    private final long startNanos = clock.nanos();

    private final PowerSource rapl = new PowerSource() {
        @Override
        public String name() {
            return "rapl";
        }

        @Override
        public Reading read() {
            return new Reading.Counters(List.of(new CounterValue("package-0", (clock.nanos() - startNanos) / 10, 0)));
        }
    };

    private MeterSource source = new MeterSource(clock);
    private MeterRig agent = new MeterRig(clock, null, List.of(source), List.of(rapl));
    private MeterReading written;
    private String epoch = "a";
    private long joules;
    private long measuredMillis;
    private long sequence;

    private void write(State state, Integer watts) {
        written = MeterReadingBuilder.builder()
                .name("dell")
                .state(state)
                .reason("why")
                .watts(watts)
                .epoch(epoch)
                .joules(joules)
                .measuredMillis(measuredMillis)
                .sequence(++sequence)
                .intervalSeconds(30)
                .build();
        source.accept(written, true);
    }

    private void writeMeasured(int seconds, int watts) {
        joules += (long) watts * seconds;
        measuredMillis += 1000L * seconds;
        write(State.Working, watts);
    }

    private Snapshot pollFor(int polls) {
        for (int i = 0; i < polls; i++) {
            agent.run(6);
            writeMeasured(30, 400);
        }
        return agent.sampleAfter(0);
    }

    private void start() {
        write(State.Working, 400);
        agent.sampleAfter(0);
    }

    private void restartAgent(String bootId) {
        StoredTotals saved =
                TotalsMapper.store(agent.meter.state(), PowerMonitorSpec.DEFAULTS.settings(), "boot", 0, false);
        source = new MeterSource(clock);
        source.accept(written, false);
        agent = new MeterRig(
                clock,
                TotalsMapper.resume(saved, bootId, clock.nanos(), Instant.EPOCH),
                List.of(source),
                List.of(rapl));
    }

    @Test
    void slowReadingsGiveTheWholeNodeWithNoGap() {
        start();
        Snapshot snapshot = pollFor(10);

        assertThat(snapshot.reported())
                .extracting("source", "component", "watts")
                .containsExactly("redfish", Component.Node, 400.0);
        assertThat(snapshot.totals().reported()).isEqualTo(new Total(120_000, 0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void killsOfTheAgentAndLateOrMissedWritesLoseAndDoubleNothing(int seed) {
        var random = new Random(seed);
        start();
        for (int i = 0; i < 200; i++) {
            int watts = 200 + random.nextInt(400);
            int seconds = 30 * (1 + random.nextInt(3));
            if (random.nextBoolean()) {
                agent.run(seconds / 5);
                writeMeasured(seconds, watts);
            } else {
                clock.advance(seconds);
                writeMeasured(seconds, watts);
                clock.advance(random.nextInt(3));
                restartAgent("boot");
            }
            assertThat(agent.sampleAfter(0).reported().source()).isEqualTo("redfish");
            // A reading that is seen arriving ends the drift that dating by the counter allows.
            pollFor(1);
        }

        assertThat(agent.meter.totals().reported().joules()).isCloseTo((double) joules, within(0.001));
        assertThat(agent.meter.totals().reported().gapSeconds()).isZero();
    }

    @Test
    void whenTheMeterDiesItsReadingEndsAndItsLateEnergyIsNotCountedOverTheCpus() {
        start();
        pollFor(1);
        assertThat(agent.run(20).reported().source()).isEqualTo("redfish");

        Snapshot fallen = agent.run(20);
        assertThat(fallen.reported().source()).isEqualTo("rapl");
        assertThat(fallen.sources().get(0).reason()).isEqualTo("no new reading for over 100 s; check powermon-meter");

        writeMeasured(200, 400);
        Snapshot back = pollFor(2);
        assertThat(back.reported().source()).isEqualTo("redfish");
        assertThat(back.totals().reported().joules()).isLessThan(joules - 300.0 * 90);
    }

    @Test
    void aSlowFirstSampleAfterARestartLosesNothing() {
        start();
        pollFor(1);
        clock.advance(25);
        restartAgent("boot");
        agent.slowComponents.add("Node");
        agent.sampleAfter(0);
        agent.slowComponents.clear();
        agent.slowReads.forEach(Runnable::run);
        agent.sampleAfter(5);
        writeMeasured(30, 400);

        assertThat(agent.sampleAfter(0).totals().reported()).isEqualTo(new Total(24_000, 0));
    }

    @Test
    void aWriteThatArrivesLateIsNoGap() {
        start();
        agent.run(18);
        writeMeasured(30, 400);

        assertThat(agent.sampleAfter(0).totals().reported()).isEqualTo(new Total(12_000, 0));
    }

    @Test
    void aNewEpochIsNoEnergy() {
        start();
        pollFor(1);
        epoch = "b";
        joules += 50_000;

        assertThat(pollFor(2).totals().reported()).isEqualTo(new Total(24_000, 30));
    }

    @Test
    void aCounterThatLeapsIsRejected() {
        start();
        joules += 1_000_000_000;

        assertThat(pollFor(2).totals().of(Component.Node).joules()).isEqualTo(12_000);
    }

    @Test
    void aReadingOfUnknownAgeIsNotUsedUntilItIsReplaced() {
        start();
        pollFor(1);
        restartAgent("another boot");
        source.accept(written, true); // as in the event for the agent's own report

        assertThat(agent.run(3).reported().source()).isEqualTo("rapl");
        assertThat(pollFor(1).reported().source()).isEqualTo("redfish");
    }

    @Test
    void aRestartDoesNotMakeADeadMetersReadingNew() {
        start();
        clock.advance(101);
        restartAgent("boot");

        assertThat(agent.report().state()).isEqualTo(SourceState.Failing);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Off", "Standby", "Disputed", "Failing", "Stale"})
    void onlyAWorkingReadingIsUsed(State state) {
        write(state, 400);

        assertThat(agent.run(3).reported().source()).isEqualTo("rapl");
    }

    @Test
    void readingsThatArriveInABurstDoNotRaiseTheMean() {
        start();
        MeasuredEnergy before = pollFor(2).nodeEnergy();

        agent.run(1);
        writeMeasured(30, 400);
        writeMeasured(30, 400);
        MeasuredEnergy after = agent.sampleAfter(0).nodeEnergy();

        assertThat((after.joules() - before.joules()) / (after.seconds() - before.seconds()))
                .isCloseTo(400, within(0.01));
    }
}
