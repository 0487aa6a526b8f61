package io.powermon.agent.source.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.agent.sampling.gpu.GpuSnapshot;
import io.powermon.agent.source.catalog.Hardware;
import io.powermon.agent.source.catalog.SourceCatalog;
import io.powermon.agent.source.gpu.nvml.SessionGuard;
import io.powermon.api.Sources;
import io.powermon.energy.integration.Total;
import io.powermon.energy.reading.SourceState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HwmonGpuSourceTest {
    private static final String FIRST = "0000:03:00.0";
    private static final String SECOND = "0000:06:00.0";

    private HostTree tree;
    private MeterRig rig;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        tree = new HostTree(root);
        rig = MeterRig.ofNode();
        rig.withGpus(new HwmonGpuSource(new GpuInventory(tree.host(), rig.clock)), false);
    }

    /** Each of {@code files} is a name, a space and its content. */
    private void write(String address, String... files) {
        for (String file : files) {
            tree.write("sys/bus/pci/devices/" + address + "/" + file.split(" ", 2)[0], file.split(" ", 2)[1]);
        }
    }

    private void amd(String address, String... files) {
        write(address, "class 0x038000", "vendor 0x1002", "hwmon/hwmon3/name amdgpu");
        write(address, files);
    }

    @ParameterizedTest
    @ValueSource(strings = {"power1_average", "power1_input"})
    void amdsPowerIsIntegratedFromEitherFile(String file) {
        amd(FIRST, "hwmon/hwmon3/" + file + " 300000000");

        assertThat(rig.run(3).totals().gpus()).containsExactly(Map.entry(FIRST, new Total(3000, 0)));
    }

    @Test
    void nonsenseIsDroppedAndJoinedToNothing() {
        amd(
                FIRST,
                "hwmon/hwmon3/power1_average 20000000",
                "hwmon/hwmon3/power1_cap 150000000",
                "gpu_busy_percent 4294967295");
        assertThat(rig.run(1).gpus().gpus().get(0).utilization()).isNull();
        write(FIRST, "hwmon/hwmon3/power1_average 593000000");
        assertThat(rig.run(1).gpus().watts()).isNull();
        write(FIRST, "hwmon/hwmon3/power1_average 20000000");

        assertThat(rig.run(1).totals().gpus().get(FIRST).joules()).isEqualTo(200);
    }

    @Test
    void theLimitShownIsThePresentOneAndOnlyWhileTheGpuIsRead() throws IOException {
        device(FIRST, "0x038000", "0x1002", "amdgpu", null);
        amd(FIRST, "hwmon/hwmon3/power1_average 90000000", "hwmon/hwmon3/power1_cap 300000000");
        rig.run(1);
        write(FIRST, "hwmon/hwmon3/power1_cap 200000000");
        assertThat(rig.run(1).gpus().gpus())
                .extracting(GpuReport::limitWatts, GpuReport::throttledSeconds)
                .containsExactly(tuple(200.0, null));

        for (String file : List.of("power/runtime_status suspended", "hwmon/hwmon3/power1_average junk")) {
            write(FIRST, "power/runtime_status active");
            assertThat(rig.run(1).gpus().gpus().get(0).limitWatts()).isEqualTo(200);
            write(FIRST, file);
            assertThat(rig.run(1).gpus().gpus().get(0).limitWatts()).as(file).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "190000000, 150000000, 190",
        "0, 150000000, 150",
        "4095875000, 150000000, 150",
        "1000, junk,",
        "0, junk,"
    })
    void intelsLimitIsTheSustainedOneOfTheCardOrElseOfThePackage(String ofCard, String ofPackage, Double watts) {
        write(FIRST, "class 0x030000", "vendor 0x8086", "hwmon/hwmon1/name xe", "hwmon/hwmon1/power1_crit 380000000");
        write(FIRST, "hwmon/hwmon1/power1_max " + ofCard, "hwmon/hwmon1/power2_max " + ofPackage);
        write(FIRST, "hwmon/hwmon1/energy1_input 1");
        rig.run(1);
        write(FIRST, "hwmon/hwmon1/energy1_input 500000001");

        assertThat(rig.run(1).gpus().gpus())
                .extracting(GpuReport::watts, GpuReport::limitWatts)
                .containsExactly(tuple(100.0, watts));
    }

    @Test
    void anAwakeGpuAtZeroWattsHasNoReading() {
        amd(FIRST, "hwmon/hwmon3/power1_average 0");
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.watts()).isNull();
        assertThat(gpus.gpus().get(0).reason()).contains("0 W");
    }

    @Test
    void aSleepingGpuIsNotReadAndIsNoFaultOrGap() throws IOException {
        device(FIRST, "0x038000", "0x1002", "amdgpu", null);
        amd(FIRST, "power/runtime_status suspended", "hwmon/hwmon3/power1_average reading this would be a fault");
        Snapshot snapshot = rig.run(20);

        assertThat(snapshot.gpus().gpus())
                .extracting(GpuReport::state, GpuReport::watts)
                .containsExactly(tuple(SourceState.Working, 0.0));
        assertThat(snapshot.totals().gpus().get(FIRST)).isEqualTo(Total.ZERO);
    }

    @Test
    void aTwoDieCardCountsOnceAndHasAPartitionForEachDie() {
        amd(FIRST, "device 0x740c", "hwmon/hwmon3/power1_average 500000000");
        amd(SECOND, "device 0x740c");
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.watts()).isEqualTo(500);
        assertThat(gpus.isPartial()).isFalse();
        assertThat(gpus.gpus().get(0).partitions()).flatMap(GpuPartition::names).containsExactly(FIRST, SECOND);
    }

    @Test
    void aSecondDieStaysPartOfTheFirstWhicheverFails() {
        amd(FIRST, "device 0x740c", "hwmon/hwmon3/power1_average junk");
        amd(SECOND, "device 0x740c", "hwmon/hwmon3/power1_average 0");
        assertThat(rig.run(1).gpus().gpus())
                .extracting(GpuReport::state)
                .containsExactly(SourceState.Failing, SourceState.Standby);

        write(FIRST, "hwmon/hwmon3/power1_average 500000000");
        write(SECOND, "hwmon/hwmon3/power1_average junk");
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.isPartial()).isFalse();
        assertThat(gpus.gpus().get(0).partitions()).hasSize(2);

        write(SECOND, "hwmon/hwmon3/power1_average 90000000");
        assertThat(rig.run(1).gpus().watts()).as("it was a card of its own").isEqualTo(590);
    }

    @Test
    void aFirstDieThatReadsZeroIsNoPartOfTheCardBefore() {
        amd(FIRST, "device 0x740c", "hwmon/hwmon3/power1_average 500000000");
        amd(SECOND, "device 0x740c");
        amd("0000:09:00.0", "device 0x740c", "hwmon/hwmon3/power1_average 0");
        amd("0000:0c:00.0", "device 0x740c");

        assertThat(rig.run(1).gpus().gpus())
                .extracting(GpuReport::state)
                .containsExactly(SourceState.Working, SourceState.Standby, SourceState.Failing, SourceState.Standby);
    }

    private void kfdNode(int node, int location, int renderMinor) {
        tree.write(
                "sys/class/kfd/kfd/topology/nodes/" + node + "/properties",
                "simd_count 304\nlocation_id %d\ndomain 0\ndrm_render_minor %d\n".formatted(location, renderMinor));
    }

    @Test
    void amdsPartitionsAreThoseThatKfdPlacesOnTheGpu() {
        amd(FIRST, "hwmon/hwmon3/power1_input 400000000", "drm/card1/dev 226:1");
        amd(SECOND, "hwmon/hwmon3/power1_input 140000000", "drm/card9/dev 226:9");
        for (int spare = 0; spare < 3; spare++) {
            String drm = "sys/devices/platform/amdgpu_xcp_" + spare + "/drm/";
            tree.write(drm + "card" + (2 + spare) + "/dev", "").write(drm + "renderD" + (129 + spare) + "/dev", "");
        }
        assertThat(rig.run(1).gpus().gpus())
                .as("without KFD")
                .flatMap(GpuReport::partitions)
                .isEmpty();

        kfdNode(0, 0, 0); // a CPU
        kfdNode(1, 0x300, 128);
        kfdNode(2, 0x301, 129);
        kfdNode(3, 0x600, 136);
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.gpus().get(0).partitions())
                .map(GpuPartition::names)
                .containsExactly(Set.of(FIRST, "card1"), Set.of("amdgpu_xcp_0", "card2"));
        assertThat(gpus.gpus().get(1).partitions()).map(GpuPartition::names).containsExactly(Set.of(SECOND, "card9"));
    }

    /** The last sign is the processor's own function in the same slot, which shows with no driver too. */
    @ParameterizedTest
    @ValueSource(strings = {"hwmon/hwmon3/in1_label vddnb", "device 0x74a0", "../0000:03:00.2/vendor 0x1022"})
    void anApuIsLeftToTheCpusReading(String sign) {
        amd(FIRST, sign, "hwmon/hwmon3/power1_input 45000000");
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.watts()).isNull();
        assertThat(gpus.isPartial()).isFalse();
        assertThat(gpus.gpus().get(0).reason()).contains("APU");
        assertThat(Machine.of(tree.host()).gpus())
                .as("which would stop the idle baseline")
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"power1_crit", "power1_max", "power1_rated_max", "power2_cap"})
    void intelsCounterIsDroppedWhileItRisesFarFasterThanItsLimit(String limit) {
        write(FIRST, "class 0x030000", "vendor 0x8086", "hwmon/hwmon1/name xe", "hwmon/hwmon1/energy1_input 1");
        write(FIRST, "hwmon/hwmon1/power2_max 50000000", "hwmon/hwmon1/" + limit + " 200000000");
        rig.run(1);
        write(FIRST, "hwmon/hwmon1/energy1_input 1000000001");
        assertThat(rig.run(1).gpus().watts()).isEqualTo(200);

        write(FIRST, "hwmon/hwmon1/energy1_input 11000000001");
        Snapshot snapshot = rig.run(1);

        assertThat(snapshot.gpus().gpus().get(0).reason()).isEqualTo("2000 W is far above its limit of 200 W");
        assertThat(snapshot.totals().gpus().get(FIRST).joules()).isEqualTo(1000);
    }

    @Test
    void intelsPackageCounterIsUsedWhileTheCardsIsZeroAndTheTwoAreNeverJoined() {
        write(FIRST, "class 0x030000", "vendor 0x8086", "hwmon/hwmon1/name xe");
        write(FIRST, "hwmon/hwmon1/energy1_label card", "hwmon/hwmon1/energy1_input 0");
        write(FIRST, "hwmon/hwmon1/energy2_label pkg", "hwmon/hwmon1/energy2_input 100000000");
        rig.run(1);
        write(FIRST, "hwmon/hwmon1/energy2_input 500000000");
        assertThat(rig.run(1).gpus().watts()).isEqualTo(80);

        write(FIRST, "hwmon/hwmon1/energy1_input 900000000");
        assertThat(rig.run(1).gpus().watts()).isNull();
        write(FIRST, "hwmon/hwmon1/energy1_input 1400000000");

        assertThat(rig.run(1).totals().gpus().get(FIRST).joules()).isEqualTo(400 + 500);
    }

    @Test
    void intelsCountersThatOverlapAreNotAddedAndALongPauseIsAGap() {
        write(
                FIRST,
                "class 0x030000",
                "vendor 0x8086",
                "hwmon/hwmon1/name xe",
                "hwmon/hwmon1/energy1_label pkg",
                "hwmon/hwmon1/energy2_label card");
        write(SECOND, "class 0x038000", "vendor 0x8086", "hwmon/hwmon1/name i915_gt0", "hwmon/hwmon2/name i915");
        Consumer<Long> count = fives -> {
            write(
                    FIRST,
                    "hwmon/hwmon1/energy1_input " + fives * 300_000_000,
                    "hwmon/hwmon1/energy2_input " + fives * 500_000_000);
            write(
                    SECOND,
                    "hwmon/hwmon1/energy1_input " + fives * 100_000_000,
                    "hwmon/hwmon2/energy1_input " + fives * 200_000_000);
        };
        count.accept(1L);
        rig.run(1);
        count.accept(2L);
        assertThat(rig.run(1).gpus().gpus()).extracting(GpuReport::watts).containsExactly(100.0, 40.0);

        count.accept(30L);

        assertThat(rig.sampleAfter(300).totals().gpus().get(FIRST).joules()).isEqualTo(500);
    }

    private void device(String address, String kind, String vendor, String driver, String file) throws IOException {
        write(address, "class " + kind, "vendor " + vendor);
        if (driver != null) {
            tree.link("sys/bus/pci/devices/" + address + "/driver", "sys/bus/pci/drivers/" + driver);
        }
        if (file != null) {
            write(address, file.split(";"));
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a BMC's display, 0000:03:00.0, 0x030000, 0x1a03, ast,",
        "an old BMC's Radeon, 0000:03:00.0, 0x030000, 0x1002, radeon,",
        "that with no driver, 0000:03:00.0, 0x030000, 0x1002,, device 0x515e",
        "a Radeon console with sensors, 0000:03:00.0, 0x030000, 0x1002, radeon, boot_vga 1;hwmon/hwmon3/name radeon",
        "an integrated GPU with sensors, 0000:00:02.0, 0x030000, 0x8086, i915, hwmon/hwmon2/name i915",
        "an integrated GPU, 0000:00:02.0, 0x038000, 0x8086, i915,",
        "a virtual function, 0000:03:00.1, 0x038000, 0x1002, amdgpu, physfn/class 0x038000",
        "virtio-gpu, 0000:00:01.0, 0x038000, 0x1af4, virtio-pci,",
        "a second emulated display, 0000:00:05.0, 0x038000, 0x1234, bochs-drm,",
        "Intel's NPU, 0000:00:0b.0, 0x120000, 0x8086,,",
        "AMD's NPU, 0000:c5:00.1, 0x120000, 0x1022, amdxdna,"
    })
    void theseAreNoGpus(String what, String address, String kind, String vendor, String driver, String file)
            throws IOException {
        device(address, kind, vendor, driver, file);

        assertThat(new SourceCatalog(Hardware.of(tree.host(), null, null), SessionGuard.NONE, rig.clock)
                        .gpuSources(Sources.DEFAULTS, false))
                .isEmpty();
        assertThat(Machine.of(tree.host()).gpus()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "0x1002, vfio-pci, boot_vga 1, virtual machine",
        "0x8086, vfio-pci,, virtual machine",
        "0x1002,, boot_vga 0, load amdgpu",
        "0x1002,, boot_vga 1;device 0x744c, load amdgpu",
        "0x1002, vfio-pci, power/runtime_status suspended, virtual machine",
        "0x1002,, power/runtime_status suspended, load amdgpu",
        "0x1002, radeon, hwmon/hwmon3/name radeon, radeon gives no power",
        "0x8086, i915,, i915 gives no power"
    })
    void aCardThatTheHostCannotReadMakesTheSumPartial(String vendor, String driver, String file, String reason)
            throws IOException {
        device(FIRST, "0x030000", vendor, driver, file);
        amd(SECOND, "hwmon/hwmon3/power1_average 180000000");
        GpuSnapshot gpus = rig.run(1).gpus();

        assertThat(gpus.watts()).isEqualTo(180);
        assertThat(gpus.isPartial()).isTrue();
        assertThat(gpus.gpus().get(0).reason()).contains(reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hwmon/hwmon1/energy2_input 1", "device 0x56a0"})
    void aCardInTheIntegratedGpusSlotOfAVirtualMachineIsListed(String sign) {
        write("0000:00:02.0", "class 0x030000", "vendor 0x8086", sign);

        assertThat(rig.run(1).gpus().expected()).isOne();
    }

    @Test
    void aGpuThatLeavesTheBusStaysMissing() throws IOException {
        amd(FIRST, "hwmon/hwmon3/power1_average 300000000");
        rig.run(1);
        Files.move(
                tree.root().resolve("sys/bus/pci/devices/" + FIRST), tree.root().resolve("gone"));

        assertThat(rig.run(100).gpus().gpus())
                .singleElement()
                .extracting(GpuReport::reason)
                .asString()
                .contains("left the bus");
    }

    @Test
    void anAcceleratorThatCannotBeReadSaysSo() {
        write(FIRST, "class 0x120000", "vendor 0x1da3");

        assertThat(rig.run(1).gpus().gpus()).extracting(GpuReport::state).containsExactly(SourceState.Unsupported);
    }
}
