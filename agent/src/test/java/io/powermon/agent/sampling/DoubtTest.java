package io.powermon.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.energy.Component;
import io.powermon.energy.reading.Flag;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoubtTest {
    private final FakeSource dcmi = FakeSource.bmc("dcmi", 300);
    private final FakeSource cpu = FakeSource.bmc("grace", 100);
    private final MeterRig rig = new MeterRig(List.of(dcmi), List.of(cpu));

    @ParameterizedTest
    @ValueSource(doubles = {0, -5, 32_767, 65_534, 65_535, 4_294_967.295, Double.NaN})
    void nonsenseIsRejectedAndCounted(double watts) {
        dcmi.reads(watts);
        Snapshot snapshot = rig.run(2);

        assertThat(snapshot.power(Component.Node)).isNull();
        assertThat(snapshot.sources().get(0).rejected()).isEqualTo(2);
        assertThat(snapshot.totals().of(Component.Node).joules()).isZero();
    }

    @Test
    void aLoneSpikeIsRejected() {
        rig.run(1);
        dcmi.reads(25_000);
        assertThat(rig.report().reason()).contains("jumped from 300 W to 25000 W");

        dcmi.reads(300);
        assertThat(rig.run(1).totals().of(Component.Node).joules()).isCloseTo(3000, within(1e-6));
    }

    @Test
    void aLeapThatLastsIsBelievedTheSecondTime() {
        rig.run(1);
        dcmi.reads(6000);

        assertThat(rig.report().watts()).isNull();
        assertThat(rig.report().watts()).isEqualTo(6000);
    }

    @Test
    void aGpuServerMayGoFromIdleToFullLoad() {
        dcmi.reads(1500);
        rig.run(1);
        dcmi.reads(10_200);

        assertThat(rig.report().watts()).isEqualTo(10_200);
    }

    @Test
    void aNodeThatStaysBelowItsOwnCpusIsFlagged() {
        cpu.reads(320);
        assertThat(rig.run(3).sources().get(0).flags()).isEmpty();
        assertThat(rig.run(3).sources().get(0).flags()).containsExactly(Flag.BelowRapl);

        dcmi.reads(500);
        assertThat(rig.report().flags()).isEmpty();
    }

    @Test
    void aReadingThatItsCpusDisproveGivesWayToThemUnlessItIsCalibrated() {
        cpu.reads(320);
        Snapshot disproved = rig.run(12);
        assertThat(disproved.reported())
                .extracting("component", "watts")
                .containsExactly(Component.CpuAndMemory, 320.0);
        assertThat(Explanation.of(disproved)).contains("below the power of CPU and memory");

        rig.plan = MeterRig.plan(List.of(dcmi), List.of(cpu), rig.plan.interval(), 2);
        assertThat(rig.run(12).reported()).extracting("component", "watts").containsExactly(Component.Node, 600.0);
    }

    @Test
    void anUnchangingReadingIsFlaggedOnlyWhileTheCpusSwing() {
        assertThat(rig.run(50).sources().get(0).flags()).isEmpty();

        cpu.reads(220);
        rig.run(1);
        assertThat(rig.report().flags()).containsExactly(Flag.Frozen);
        assertThat(Explanation.of(rig.run(1))).contains("the sensor may be dead");

        dcmi.reads(420);
        assertThat(rig.report().flags()).isEmpty();
    }

    @Test
    void oneSampleOfCpuPowerDoesNotMakeASteadyReadingFrozen() {
        rig.run(20);
        for (int watts : new int[] {20, 220, 120, 120, 300, 120, 120}) {
            cpu.reads(watts);
            assertThat(rig.report().flags()).as("at %d W", watts).isEmpty();
        }
    }

    @Test
    void aPulsingLoadShowsThatAReadingIsFrozen() {
        for (int i = 0; i < 20; i++) {
            cpu.reads(i % 2 == 0 ? 120 : 220);
            rig.run(1);
        }

        assertThat(rig.report().flags()).containsExactly(Flag.Frozen);
    }
}
