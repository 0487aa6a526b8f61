package io.powermon.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.energy.Component;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecondOpinionTest {
    private static final int SAMPLES_AN_HOUR = 720;

    private final FakeSource dcmi = FakeSource.bmc("dcmi", 1200);
    private final FakeSource sensors = FakeSource.bmc("sensors", 2400);
    private final MeterRig rig = MeterRig.ofNode(dcmi, sensors);

    private SourceReport after(int samples) {
        return rig.run(samples).sources().get(0);
    }

    @ParameterizedTest
    @CsvSource({"1200, 2400, true", "2100, 2800, true", "640, 160, true", "96, 120, false", "1000, 1150, false"})
    void moreThanConversionLossesAndRoundingIsADispute(double inUse, double other, boolean disputed) {
        dcmi.reads(inUse);
        sensors.reads(other);

        assertThat(rig.report().flags().contains(Flag.Disputed)).isEqualTo(disputed);
    }

    @Test
    void aDisputeHasBothFiguresAndOutlastsAMissedSample() {
        assertThat(after(SAMPLES_AN_HOUR))
                .extracting(SourceReport::watts, SourceReport::reason)
                .containsExactly(1200.0, "dcmi read 1200 W and sensors 2400 W");
        assertThat(sensors.reads).as("a minute to confirm, then rarely").isLessThan(30);

        dcmi.fails(SourceState.Busy, SourceFault.Kind.SOURCE);
        assertThat(rig.report().flags()).containsExactly(Flag.Disputed);
    }

    @Test
    void aDisputeThatBeginsLaterIsFoundAndOneThatEndsIsCleared() {
        sensors.reads(1200);
        assertThat(after(10).flags()).isEmpty();

        sensors.reads(2400);
        assertThat(after(SAMPLES_AN_HOUR).flags()).containsExactly(Flag.Disputed);

        sensors.reads(1200);
        assertThat(after(SAMPLES_AN_HOUR / 6))
                .matches(report -> report.flags().isEmpty() && report.reason().equals("dcmi"));
    }

    @Test
    void aSourceThatLagsBehindASwingingLoadIsNoDispute() {
        var random = new Random(5);
        sensors.reads(1200);
        rig.run(1);
        double watts = 1200;
        for (int step = 0; step < 2000; step++) {
            double before = watts;
            watts = 400 + random.nextInt(3000);
            dcmi.reads(watts);
            int samples = 8 + random.nextInt(10);
            for (int sample = 0; sample < samples; sample++) {
                sensors.reads(sample < 6 ? before : watts);
                assertThat(rig.report().flags()).isEmpty();
            }
        }
    }

    @Test
    void aDisputeEndsWhenTheOtherSourceStaysAwayOrIsTurnedOff() {
        after(20);
        sensors.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
        assertThat(after(SAMPLES_AN_HOUR / 6).flags()).containsExactly(Flag.Disputed);
        assertThat(after(SAMPLES_AN_HOUR / 6).flags()).isEmpty();

        sensors.reads(2400);
        assertThat(after(7 * SAMPLES_AN_HOUR).flags()).containsExactly(Flag.Disputed);
        rig.plan = MeterRig.plan(List.of(dcmi), List.of(), rig.plan.interval(), 1);
        assertThat(rig.report().flags()).isEmpty();
    }

    @Test
    void anotherSourcesTimeoutCostsNoReadingAndIsSeldomRepeated() {
        sensors.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);

        assertThat(rig.run(SAMPLES_AN_HOUR + 1).totals().of(Component.Node).joules())
                .isCloseTo(1200 * 3600, within(1e-3));
        assertThat(sensors.reads).isEqualTo(3);
    }

    @Test
    void aCounterGivesItsOpinionAfterTwoReads() {
        sensors.answer = () -> new Reading.Counters(
                List.of(new CounterValue("XCC", 2400 * rig.clock.nanos() / 1000, CounterValue.UNKNOWN_RANGE)));

        assertThat(rig.report().flags()).isEmpty();
        assertThat(rig.report().reason()).endsWith("2400 W");
    }
}
