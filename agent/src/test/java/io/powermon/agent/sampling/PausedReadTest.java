package io.powermon.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.source.FakeClock;
import io.powermon.agent.source.PowerSource.Responder;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.Reading;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The process loses its CPU after it has read a counter at 120 W, and before it reads the clock. */
class PausedReadTest {
    private final FakeClock clock = new FakeClock();
    private final FakeSource.Answer counter = FakeSource.rapl(clock, 120).answer;
    private final FakeSource rapl = new FakeSource("rapl", Responder.KERNEL, counter);

    private MeterRig rigOf(FakeSource source) {
        return new MeterRig(clock, null, List.of(), List.of(source));
    }

    private void pauseInNextReads(FakeSource source, double... seconds) {
        FakeSource.Answer usual = source.answer;
        var pauses = DoubleStream.of(seconds).iterator();
        source.answer = () -> {
            Reading reading = usual.get();
            clock.advance(pauses.hasNext() ? pauses.nextDouble() : 0);
            return reading;
        };
    }

    private static void assertTrueWatts(MeterRig rig, int samples) {
        for (int i = 0; i < samples; i++) {
            assertThat(rig.report().watts()).isCloseTo(120, within(0.01));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 2, 7})
    void theWattsOfThatSampleAndTheNextAreTrue(double seconds) {
        MeterRig rig = rigOf(rapl);
        rig.run(2);
        pauseInNextReads(rapl, seconds);

        assertTrueWatts(rig, 2);
        assertThat(rapl.reads).isEqualTo(5);
    }

    @Test
    void aPauseInTheVeryFirstReadIsAGapAndNotEnergyToo() {
        MeterRig rig = rigOf(rapl);
        pauseInNextReads(rapl, 7);
        rig.sampleAfter(0);

        assertThat(rig.run(1).totals().of(Component.CpuAndMemory)).isEqualTo(new Total(600, 7));
    }

    @Test
    void ofThreePausedReadsTheQuickestCounts() {
        MeterRig rig = rigOf(rapl);
        rig.run(2);
        pauseInNextReads(rapl, 2, 0.06, 2);

        assertThat(rig.report().watts()).isCloseTo(120, within(2.0));
        assertThat(rig.report().watts()).isCloseTo(120, within(2.0));
    }

    @Test
    void threeLongPausesGiveNoWattsAndLoseNoEnergy() {
        MeterRig rig = rigOf(rapl);
        rig.sampleAfter(0);
        rig.run(1);
        pauseInNextReads(rapl, 2, 2, 2);

        SourceReport paused = rig.report();
        assertThat(paused.watts()).isNull();
        assertThat(paused.reason()).contains("give the agent more CPU");
        assertThat(rig.run(1).totals().of(Component.CpuAndMemory)).isEqualTo(new Total(120 * 21, 0));
    }

    @Test
    void aCounterThatIsAlwaysSlowIsStillUsed() {
        rapl.answer = () -> {
            clock.advance(0.2);
            return counter.get();
        };
        MeterRig rig = rigOf(rapl);
        rig.run(1);

        assertTrueWatts(rig, 1);
        assertThat(rapl.reads).isEqualTo(6);
    }

    @Test
    void aBmcThatSaysWhenItLatchedIsBelievedAndNotAskedAgain() {
        var xcc = new FakeSource(
                "xcc",
                Responder.BMC,
                () -> new Reading.Counters(
                        ((Reading.Counters) counter.get()).counters(), "", clock.nanos() / 1_000_000));
        MeterRig rig = rigOf(xcc);
        rig.run(2);
        pauseInNextReads(xcc, 7);

        assertTrueWatts(rig, 2);
        assertThat(xcc.reads).isEqualTo(4);
    }
}
