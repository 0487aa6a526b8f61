package io.powermon.agent.source.hwmon;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.host.linux.HostTree;
import io.powermon.agent.sampling.MeasuredPower;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.energy.Component;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HwmonTest {
    private HostTree tree;

    @BeforeEach
    void emptyHost(@TempDir Path root) {
        tree = new HostTree(root).write("sys/class/hwmon/hwmon0/name", "coretemp");
    }

    private void meter(String folder, String label, long microwatts) {
        String path = "sys/class/hwmon/" + folder;
        tree.write(path + "/name", "power_meter")
                .write(path + "/power1_oem_info", label)
                .write(path + "/power1_average", microwatts);
    }

    private MeterRig acpi() {
        return MeterRig.ofNode(
                new AcpiMeterSource(tree.host(), List.of(tree.root().resolve("dev/ipmi0"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hwmon4", "hwmon4/device"})
    void theAcpiMeterIsFoundInEitherPlace(String folder) {
        meter(folder, "", 187_500_000);

        assertThat(acpi().run(1).reported())
                .extracting(MeasuredPower::watts, MeasuredPower::component)
                .containsExactly(187.5, Component.Node);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 4_294_967_295_000L})
    void aFailingMeterIsRejectedAndLeftAloneForLongerAndLonger(long microwatts) {
        meter("hwmon1", "", microwatts);
        Snapshot hourLater = acpi().run(720);

        assertThat(hourLater.reported()).isNull();
        assertThat(hourLater.sources().get(0).rejected()).isBetween(10L, 40L);
    }

    @Test
    void theAcpiMeterIsNotTouchedBesideAnIpmiDevice() {
        meter("hwmon1", "", 187_500_000);
        tree.write("dev/ipmi0", "");

        assertThat(acpi().report().state()).isEqualTo(SourceState.Disabled);
    }

    @Test
    void twoMetersAreNotGuessedBetween() {
        meter("hwmon1", "", 187_500_000);
        meter("hwmon2", "", 90_000_000);

        assertThat(acpi().report().state()).isEqualTo(SourceState.Unsupported);
    }

    @Test
    void gracesNestedMetersCountOnceAndAreNotTheNode() {
        meter("hwmon1/device", "Module Power Socket 0", 600_000_000);
        meter("hwmon2/device", "Grace Power Socket 0", 120_000_000);
        meter("hwmon3/device", "CPU Power Socket 0", 70_000_000);
        meter("hwmon4/device", "SysIO Power Socket 0", 5_000_000);
        meter("hwmon5/device", "Grace Power Socket 1", 90_000_000);

        assertThat(MeterRig.ofCpu(new GraceSource(tree.host())).report().watts())
                .isEqualTo(210);
        assertThat(acpi().report().state()).isEqualTo(SourceState.Absent);

        meter("hwmon5/device", "Grace Power Socket 1", 0);
        assertThat(MeterRig.ofCpu(new GraceSource(tree.host())).report().watts())
                .isNull();
    }

    @Test
    void amdEnergyAddsSocketsButNotTheirCores() {
        String chip = "sys/class/hwmon/hwmon2/";
        tree.write(chip + "name", "amd_energy")
                .write(chip + "energy1_label", "Ecore000")
                .write(chip + "energy2_label", "Esocket0")
                .write(chip + "energy3_label", "Esocket1");
        var rig = MeterRig.ofCpu(new AmdEnergySource(tree.host()));
        IntStream.of(1, 2, 3).forEach(i -> tree.write(chip + "energy" + i + "_input", 900_000_000_000L));
        rig.run(1);
        IntStream.of(1, 2, 3).forEach(i -> tree.write(chip + "energy" + i + "_input", 900_400_000_000L));

        assertThat(rig.report().watts()).isEqualTo(160);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Total Power in uW socket ", "Total Input Power in uW socket ", "Total Power Socket "})
    void newerFirmwaresSocketTotalsCountAndNoRailIsTheNode(String total) {
        meter("hwmon1", "CPU Rail Input Power in uW socket 0", 61_000_000);
        assertThat(acpi().report().state()).isEqualTo(SourceState.Absent);

        meter("hwmon2", total + 0, 130_000_000);
        meter("hwmon3", "Total CPU Energy In uJ socket 0", 9_000_000);
        meter("hwmon4", "DRAM Power in uW socket 1", 11_000_000);
        var grace = new GraceSource(tree.host());
        assertThat(MeterRig.ofCpu(grace).report().reason()).contains("socket 1 has no");

        meter("hwmon5", total + 1, 145_000_000);
        assertThat(MeterRig.ofCpu(grace).report().watts()).isEqualTo(275);
    }
}
