package io.powermon.agent.sampling.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.sampling.Explanation;
import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.source.FakeClock;
import io.powermon.agent.state.StateStore;
import io.powermon.agent.state.TotalsMapper;
import io.powermon.api.SettingsBuilder;
import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.Flag;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node with two GPUs, at 400 W and 100 W, and CPUs at 150 W. */
class GpuMeterTest {
    private final FakeClock clock = new FakeClock();
    private final FakeGpus gpus = new FakeGpus();
    private final FakeSource bmc = FakeSource.bmc("dcmi", 900);
    private MeterRig rig;

    @BeforeEach
    void start() {
        gpus.watts.putAll(Map.of("a", 400.0, "b", 100.0));
        restart(null, false);
    }

    private void restart(MeterState saved, boolean addToNode) {
        rig = new MeterRig(clock, saved, List.of(bmc), List.of(FakeSource.rapl(clock, 150))).withGpus(gpus, addToNode);
        rig.sampleAfter(0);
    }

    private Snapshot run(int samples) {
        Snapshot last = null;
        for (int i = 0; i < samples; i++) {
            gpus.run(5);
            last = rig.sampleAfter(5);
        }
        return last;
    }

    @Test
    void aLostGpuIsAGapAndMakesTheSumPartial() {
        run(2);
        gpus.watts.put("a", null);
        Snapshot later = run(12);

        assertThat(later.gpus().watts()).isEqualTo(100);
        assertThat(later.gpus().isPartial()).isTrue();
        assertThat(later.totals().gpus())
                .containsEntry("a", new Total(4000, 39))
                .containsEntry("b", new Total(7000, 0));
    }

    @Test
    void aCounterThatRestartsIsAGapAndNoWrap() {
        run(2);
        gpus.joules.clear();

        assertThat(run(1).gpus().watts()).isNull();
        assertThat(run(1).totals().gpus().get("a")).isEqualTo(new Total(6000, 5));
    }

    @Test
    void powerFarAboveTheLimitIsDroppedAndNotClamped() {
        gpus.watts.put("a", 1100.0);
        Snapshot snapshot = run(1);

        assertThat(snapshot.gpus().gpus().get(0).reason()).contains("far above its limit of 700 W");
        assertThat(snapshot.totals().gpus().get("a").joules()).isZero();
    }

    @Test
    void aCheckpointCarriesEachTotalAndBridgesTheRestart(@TempDir Path folder) throws IOException {
        run(2);
        var store = new StateStore(folder, "n1");
        store.put(
                TotalsMapper.store(rig.meter.state(), SettingsBuilder.builder().build(), "boot", 0, false));
        store.sync();
        var next = new StateStore(folder, "n1");
        next.load();
        gpus.run(60);
        clock.advance(60);
        restart(TotalsMapper.resume(next.totals().orElseThrow(), "boot", clock.nanos(), Instant.EPOCH), false);

        assertThat(run(1).totals().gpus().get("a")).isEqualTo(new Total(400 * 75, 0));
    }

    @Test
    void afterARebootEachTotalGoesOnAndTheTimeAwayIsAGap() {
        run(2);
        var saved =
                TotalsMapper.store(rig.meter.state(), SettingsBuilder.builder().build(), "boot", 0, false);
        gpus.joules.put("a", 9000.0); // higher than before, as if it had gone on counting
        gpus.joules.put("b", 0.0);
        clock.advance(120);
        restart(TotalsMapper.resume(saved, "next boot", clock.nanos(), Instant.ofEpochSecond(120)), false);

        assertThat(run(1).totals().gpus())
                .containsEntry("a", new Total(400 * 15, 120))
                .containsEntry("b", new Total(100 * 15, 120));
    }

    @Test
    void aModulesCpuIsNotCountedTwice() {
        gpus.watts.remove("b");
        gpus.includeCpu = true;
        run(1);

        assertThat(run(1).gpus().watts()).isCloseTo(250, within(0.01));
    }

    @Test
    void aModuleThatReadsLessThanItsCpuHasNoReading() {
        gpus.watts.remove("a");
        gpus.includeCpu = true;
        run(1);
        GpuSnapshot snapshot = run(1).gpus();

        assertThat(snapshot.watts()).isNull();
        assertThat(snapshot.gpus().get(0).reason()).contains("100 W", "150 W");
    }

    @Test
    void aBmcThatLeavesGpusOutIsFlaggedUntilTheyAreAdded() {
        bmc.reads(300);
        assertThat(run(6).sources().get(0).flags()).containsExactly(Flag.BelowGpus);

        restart(null, true);
        Snapshot added = run(6);

        assertThat(added.sources().get(0).flags()).isEmpty();
        assertThat(added.reported().watts()).isEqualTo(800);
        assertThat(added.totals().reported().joules()).isEqualTo(800 * 30);
        gpus.watts.put("b", null);
        assertThat(run(1).sources().get(0).flags()).containsExactly(Flag.MissingGpus);
    }

    @Test
    void aReadingThatStaysBelowItsPartsForLongerThanABmcLagsGivesWayToThem() {
        bmc.reads(900);
        run(3);
        bmc.reads(300);
        assertThat(run(6).reported().source()).isEqualTo("dcmi");

        Snapshot disproved = run(1);
        assertThat(disproved.reported().component()).isEqualTo(Component.CpuAndMemory);
        assertThat(Explanation.of(disproved)).contains("dcmi: it stays below the power of its GPUs and CPUs");

        bmc.reads(900);
        assertThat(run(6).reported().component()).isEqualTo(Component.CpuAndMemory);
        assertThat(run(1).reported().watts()).isEqualTo(900);
    }

    @Test
    void aCostlySourceIsReadLessOftenAndLosesNoEnergy() {
        gpus.pause = Duration.ofSeconds(30);
        Snapshot later = run(61);

        assertThat(gpus.reads).isEqualTo(12);
        assertThat(later.gpus().gpus().get(0).reason()).contains("every 30 s");
        assertThat(later.totals().gpus().get("a")).isEqualTo(new Total(400 * 305, 0));
    }

    @ParameterizedTest
    @CsvSource({"false, 5", "true, 4"})
    void aPauseAtTheEndOfAReadChangesNoWatts(boolean latched, int reads) {
        gpus.deviceMillis = () -> latched ? clock.nanos() / 1_000_000 : null;
        run(1);
        gpus.afterRead = () -> {
            gpus.run(3);
            clock.advance(3);
        };

        assertThat(run(1).gpus().watts()).isEqualTo(500);
        assertThat(run(1).gpus().watts()).isEqualTo(500);
        assertThat(gpus.reads).isEqualTo(reads);
    }

    @Test
    void aHungReadIsNotRepeatedAndItsLastWattsExpire() throws InterruptedException {
        List<Runnable> reads = new ArrayList<>();
        var meter = new GpuMeter(Map.of(), clock, name -> read -> {
            if (reads.size() < 2) {
                read.run();
            }
            reads.add(read);
        });
        GpuSnapshot snapshot = null;
        for (int sample = 0; sample < 10; sample++) {
            gpus.run(5);
            clock.advance(5);
            meter.start(List.of(gpus));
            snapshot = meter.collect(List.of(gpus), clock.nanos(), Duration.ofSeconds(21), null);
        }

        assertThat(reads).hasSize(3);
        assertThat(snapshot.watts()).isNull();
        assertThat(snapshot.gpus()).allMatch(gpu -> gpu.reason().contains("hung for 35 s"));
        assertThat(snapshot.hang()).hasSeconds(35);
        assertThat(meter.collect(List.of(), clock.nanos(), Duration.ofSeconds(21), null)
                        .hang())
                .as("with GPUs turned off")
                .isNull();
    }
}
