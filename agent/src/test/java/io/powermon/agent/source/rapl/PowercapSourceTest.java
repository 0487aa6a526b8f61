package io.powermon.agent.source.rapl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.MeterState;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.Component;
import io.powermon.energy.integration.CounterBaseline;
import io.powermon.energy.integration.EnergyCounter;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PowercapSourceTest {
    private static final long INTEL = 262_143_328_850L;
    private static final long DRAM = 65_712_999_613L;
    private static final long AMD = 65_532_610_987L;

    private HostTree tree;
    private MeterRig rig;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        tree = new HostTree(root);
        rig = MeterRig.ofCpu(new PowercapSource(tree.host()));
    }

    private void zone(String zone, String name, long range, long joules) {
        tree.write("sys/class/powercap/" + zone + "/name", name)
                .write("sys/class/powercap/" + zone + "/max_energy_range_uj", range);
        count(zone, joules * 1_000_000);
    }

    private void count(String zone, Object microjoules) {
        tree.write("sys/class/powercap/" + zone + "/energy_uj", microjoules);
    }

    @Test
    void addsEveryPackageAndItsDramAndNothingThatOverlaps() {
        Map<String, String> zones = Map.of(
                "intel-rapl:0",
                "package-0",
                "intel-rapl:0:0",
                "core",
                "intel-rapl:0:1",
                "uncore",
                "intel-rapl:0:2",
                "dram",
                "intel-rapl:1",
                "psys",
                "intel-rapl:a",
                "package-1",
                "intel-rapl:a:0",
                "dram",
                "intel-rapl-mmio:0",
                "package-0",
                "intel-rapl-mmio:0:0",
                "dram");
        zones.forEach((zone, name) -> zone(zone, name, INTEL, 1000));
        assertThat(rig.report().state()).isEqualTo(SourceState.Starting);
        zones.keySet().forEach(zone -> count(zone, 1_100_000_000));

        assertThat(rig.report())
                .extracting(SourceReport::watts, SourceReport::reason)
                .containsExactly(80.0, "package-0 + package-0/dram + package-1 + package-1/dram");
    }

    @Test
    void eachZoneWrapsAtItsOwnRange() {
        zone("intel-rapl:0", "package-0", INTEL, 0);
        zone("intel-rapl:0:0", "dram", DRAM, 0);
        count("intel-rapl:0", INTEL - 300_000_000);
        count("intel-rapl:0:0", DRAM - 40_000_000);
        rig.run(1);
        count("intel-rapl:0", 200_000_000);
        count("intel-rapl:0:0", 10_000_000);

        assertThat(rig.report().watts()).isEqualTo(110);
    }

    @ParameterizedTest
    @CsvSource({"AuthenticAMD, 0, 40", "unknown, 0, 40", "GenuineIntel, 0, 80", "unknown, 900, 80"})
    void diesCountOnceOnlyWhenTheyMirrorOneCounter(String vendor, long apartJoules, double watts) {
        tree.processor(vendor, 23, 1);
        zone("intel-rapl:0", "package-0-die-0", AMD, 5000);
        zone("intel-rapl:1", "package-0-die-1", AMD, 5000 + apartJoules);
        rig.run(1);
        count("intel-rapl:0", 5_200_000_000L);
        count("intel-rapl:1", (5200 + apartJoules) * 1_000_000);

        assertThat(rig.report().watts()).isEqualTo(watts);
    }

    @Test
    void aResetIsNotAWrap() {
        zone("intel-rapl:0", "package-0", INTEL, 90_000);
        rig.run(1);
        count("intel-rapl:0", 3_000_000);
        assertThat(rig.report().reason()).contains("was reset");

        count("intel-rapl:0", 253_000_000);
        assertThat(rig.run(1).totals().of(Component.CpuAndMemory).joules()).isEqualTo(250);
    }

    @Test
    void aPauseThatCouldHideAWrapGivesNoEnergy() {
        zone("intel-rapl:0", "package-0", AMD, 1000);
        rig.run(1);
        count("intel-rapl:0", 9_000_000_000L);
        assertThat(rig.sampleAfter(61).totals().of(Component.CpuAndMemory).joules())
                .as("the longest sample interval")
                .isEqualTo(8000);

        count("intel-rapl:0", 12_000_000_000L);
        Snapshot late = rig.sampleAfter(200);
        assertThat(late.sources().get(0).reason()).contains("could hide a whole wrap");
        assertThat(late.totals().of(Component.CpuAndMemory).joules()).isEqualTo(8000);
    }

    @Test
    void withoutARangeACounterWorksUntilItFalls() {
        zone("intel-rapl:0", "package-0", INTEL, 1000);
        tree.write("sys/class/powercap/intel-rapl:0/max_energy_range_uj", "");
        rig.run(1);
        count("intel-rapl:0", 1_100_000_000);
        assertThat(rig.report().watts()).isEqualTo(20);

        count("intel-rapl:0", 5);
        assertThat(rig.report().reason()).contains("where it wraps is unknown");
    }

    @Test
    void aCounterThatStandsStillIsNotZeroWatts() {
        zone("intel-rapl:0", "package-0", INTEL, 1000);

        assertThat(rig.run(2).reported()).isNull();
    }

    @Test
    void oneStuckSocketIsNotHalfTheWatts() {
        zone("intel-rapl:0", "package-0", INTEL, 1000);
        zone("intel-rapl:1", "package-1", INTEL, 1000);
        rig.run(1);
        count("intel-rapl:0", 1_100_000_000);

        assertThat(rig.report().reason()).contains("package-1 stands still");
    }

    @Test
    void aResetDuringALongIntervalIsNotAWrapEither() {
        zone("intel-rapl:0", "package-0", AMD, 10_000);
        rig.run(1);
        count("intel-rapl:0", 14_000_000_000L);
        rig.sampleAfter(60);
        count("intel-rapl:0", 1_000_000_000L);

        assertThat(rig.sampleAfter(60).sources().get(0).reason()).contains("may have been reset");
    }

    @Test
    void oneUnreadableSocketLeavesTheSumUnknown() {
        zone("intel-rapl:0", "package-0", INTEL, 1000);
        zone("intel-rapl:1", "package-1", INTEL, 1000);
        rig.run(1);
        count("intel-rapl:0", 1_100_000_000);
        count("intel-rapl:1", "\u0007oops");

        assertThat(rig.report())
                .matches(report -> report.watts() == null && report.reason().endsWith("holds \"?oops\", not a number"));
    }

    @Test
    void absenceAndMaskingHaveTheirOwnRemedies() throws IOException {
        assertThat(rig.report().reason()).contains("load intel_rapl_msr");

        tree.link("sys/class/powercap/intel-rapl:0", "../../devices/virtual/powercap/intel-rapl/intel-rapl:0");
        assertThat(rig.report().reason()).contains("mount the host's whole /sys");
    }

    @Test
    void xeon6sModuleIsNamed() {
        tree.processor("GenuineIntel", 6, 173);

        assertThat(rig.report().reason()).contains("intel_rapl_tpmi");
    }

    @ParameterizedTest
    @CsvSource({"143, 65712999613, 112.207", "143, 262143328850, 103.06", "106, 65712999613, 103.06"})
    void anOldKernelsDramUnitOnSapphireRapidsIsCorrected(int model, long dramRange, double watts) {
        tree.processor("GenuineIntel", 6, model);
        zone("intel-rapl:0", "package-0", INTEL, 1000);
        zone("intel-rapl:0:0", "dram", dramRange, 0);
        count("intel-rapl:0:0", dramRange - 300_000);
        rig.run(1);
        count("intel-rapl:0", 1_500_000_000);
        count("intel-rapl:0:0", 15_000_000);

        assertThat(rig.report().watts()).isCloseTo(watts, within(0.001));
    }

    @Test
    void countersInTwoUnitsAreNotSubtracted() {
        tree.processor("GenuineIntel", 6, 143);
        zone("intel-rapl:0", "package-0", INTEL, 1100);
        zone("intel-rapl:0:0", "dram", DRAM, 510);
        var uncorrected = new CounterBaseline(
                "rapl",
                List.of(
                        new CounterValue("package-0", 1_000_000_000, INTEL),
                        new CounterValue("package-0/dram", 500_000_000, DRAM)),
                rig.clock.nanos(),
                null);
        var zero = new EnergyCounter.State(0, 0, rig.clock.nanos());
        var restarted = new MeterRig(
                rig.clock,
                new MeterState(
                        Map.of(Component.CpuAndMemory, zero),
                        zero,
                        Map.of(Component.CpuAndMemory, uncorrected),
                        Map.of()),
                List.of(),
                rig.plan.sources(Component.CpuAndMemory));

        assertThat(restarted.report().reason()).contains("starting again");
    }
}
