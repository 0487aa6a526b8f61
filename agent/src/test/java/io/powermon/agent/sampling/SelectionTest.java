package io.powermon.agent.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.source.FakeClock;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class SelectionTest {
    private final FakeClock clock = new FakeClock();
    private final FakeSource dcmi = FakeSource.bmc("dcmi", 350);
    private final FakeSource sensors = FakeSource.bmc("sensors", 340);
    private final FakeSource rapl = FakeSource.rapl(clock, 70);
    private final MeterRig rig = new MeterRig(clock, null, List.of(dcmi, sensors), List.of(rapl));

    @Test
    void onlyTheBestSourceIsAskedAtEachSample() {
        Snapshot snapshot = rig.run(720);

        assertThat(snapshot.reported().source()).isEqualTo("dcmi");
        assertThat(snapshot.sources().get(1).reason()).isEqualTo("dcmi comes first");
        assertThat(dcmi.reads).isEqualTo(720);
        assertThat(sensors.reads).as("second opinions in an hour").isEqualTo(2);
    }

    @Test
    void anOccasionalFailureChangesNoSourceAndLosesNoEnergy() {
        rig.run(1);
        dcmi.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
        Snapshot missed = rig.run(1);
        dcmi.reads(450);

        assertThat(missed.reported())
                .extracting(MeasuredPower::source, MeasuredPower::held)
                .containsExactly("dcmi", true);
        assertThat(missed.sources().get(0).watts()).isNull();
        assertThat(rig.run(1).totals().reported().joules()).isCloseTo(400 * 10, within(1e-6));
        assertThat(sensors.reads).as("the second opinion at the start").isOne();
    }

    @Test
    void aFallenSourceReturnsOnlyAfterProbation() {
        rig.run(1);
        dcmi.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
        assertThat(rig.run(3).reported().source()).isEqualTo("sensors");

        dcmi.reads(350);
        assertThat(rig.run(2).reported().source()).isEqualTo("sensors");
        assertThat(rig.run(1).reported().source()).isEqualTo("dcmi");
    }

    @Test
    void aSourceThatKeepsFallingStopsBeingReturnedTo() {
        List<String> used = new ArrayList<>();
        for (int sample = 0; sample < 200; sample++) {
            if (sample % 8 < 5) {
                dcmi.reads(350);
            } else {
                dcmi.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
            }
            used.add(rig.run(1).reported().source());
        }
        assertThat(used.subList(20, 200)).containsOnly("sensors");
    }

    @Test
    void nothingIsIntegratedAcrossAChangeOfSource() {
        rig.run(3);
        dcmi.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
        Total node = rig.run(5).totals().of(Component.Node);

        assertThat(node.joules()).isCloseTo(350 * 10 + 340 * 10, within(1e-6));
        assertThat(node.gapSeconds()).isCloseTo(5 + 15, within(1e-6));
    }

    @Test
    void aSilentBmcIsAskedRarelyWhileRaplGoesOnAndTheOutageIsAGap() {
        rig.run(3);
        dcmi.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);
        sensors.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);
        Snapshot hourLater = rig.run(720);

        assertThat(hourLater.reported())
                .extracting(MeasuredPower::source, MeasuredPower::component)
                .containsExactly("rapl", Component.CpuAndMemory);
        assertThat(Explanation.of(hourLater)).isEqualTo("CPU and memory only; dcmi: it is Failing");
        assertThat(dcmi.reads - 3 + sensors.reads - 1)
                .as("10 s doubling to 5 minutes")
                .isEqualTo(16);

        assertThat(hourLater.totals().of(Component.Node).joules()).isCloseTo(350 * 10, within(1e-6));
        assertThat(hourLater.totals().of(Component.Node).gapSeconds()).isCloseTo(3600, within(30.0));
        assertThat(hourLater.totals().reported().joules()).isCloseTo(350 * 10 + 70 * 3600, within(1.0));
    }

    @Test
    void changingThePlanDoesNotHurryASilentBmc() {
        dcmi.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);
        rig.run(1);
        rig.plan = MeterRig.plan(List.of(sensors), List.of(rapl), Duration.ofSeconds(5), 1);
        rig.run(1);

        assertThat(sensors.reads).isZero();
    }

    @Test
    void aWorseSourceThatAlwaysTimesOutDoesNotKeepABetterOneDown() {
        sensors.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);
        rig.run(1);
        dcmi.fails(SourceState.Failing, SourceFault.Kind.SOURCE);
        rig.run(3);
        dcmi.reads(350);

        assertThat(rig.run(20).reported().source()).isEqualTo("dcmi");
    }

    @Test
    void aBmcThatTimesOutOnDcmiAloneHasItsSensorsTried() {
        dcmi.fails(SourceState.Failing, SourceFault.Kind.TIMEOUT);

        assertThat(rig.run(8).reported().source()).isEqualTo("sensors");
    }

    @Test
    void anUnsupportedSourceIsProbedTwiceAnHour() {
        dcmi.fails(SourceState.Unsupported, SourceFault.Kind.SOURCE);

        assertThat(rig.run(720).reported().source()).isEqualTo("sensors");
        assertThat(dcmi.reads).isEqualTo(2);
    }

    @Test
    void aBusyDeviceIsBackSoonAfterItIsFreed() {
        rig.run(1);
        dcmi.fails(SourceState.Busy, SourceFault.Kind.DEVICE);
        assertThat(rig.run(500).reported().source()).isEqualTo("rapl");

        dcmi.reads(350);
        assertThat(rig.run(7).reported().source()).isEqualTo("dcmi");
    }

    @Test
    void aBugInOneSourceIsItsReason() {
        dcmi.answer = () -> {
            throw new UnsatisfiedLinkError("no jnidispatch");
        };
        Snapshot snapshot = rig.run(1);

        assertThat(snapshot.sources().get(0).reason()).contains("no jnidispatch");
        assertThat(snapshot.reported().source()).isEqualTo("sensors");
    }

    @Test
    void aHungReadKeepsItsThreadAndDelaysNothingElse() throws InterruptedException {
        var reading = new CountDownLatch(1);
        var release = new Semaphore(0);
        dcmi.answer = () -> {
            reading.countDown();
            release.acquireUninterruptibly();
            return new Reading.Gauge(350, "late");
        };
        var meter = new Meter(
                MeterState.zero(clock.nanos()),
                clock,
                component -> component.equals("Node") ? task -> new Thread(task).start() : Runnable::run);
        Snapshot snapshot = meter.sample(rig.plan, Duration.ZERO);
        reading.await();
        for (int i = 0; i < 20; i++) {
            clock.advance(5);
            snapshot = meter.sample(rig.plan, Duration.ZERO);
        }
        release.release();

        assertThat(dcmi.reads).isEqualTo(1);
        assertThat(snapshot.reported().watts()).isCloseTo(70, within(0.01));
        assertThat(snapshot.sources().get(0).reason()).contains("hung for 100 s");
    }

    @Test
    void calibrationScalesTheNodeAndKeepsTheRawReading() {
        rig.plan = MeterRig.plan(List.of(dcmi), List.of(rapl), Duration.ofSeconds(5), 1.04);
        Snapshot snapshot = rig.run(3);

        assertThat(snapshot.reported())
                .extracting(MeasuredPower::watts, MeasuredPower::rawWatts)
                .containsExactly(364.0, 350.0);
        assertThat(snapshot.totals().of(Component.Node).joules()).isCloseTo(3640, within(1e-6));
        assertThat(snapshot.power(Component.CpuAndMemory).watts()).isCloseTo(70, within(0.01));
    }

    @Test
    void theAverageCoversFiveMinutes() {
        rig.run(100);
        dcmi.reads(450);

        assertThat(rig.run(30).averageWatts()).isCloseTo(400, within(1.0));
        assertThat(rig.run(31).averageWatts()).isCloseTo(450, within(1e-6));
    }
}
