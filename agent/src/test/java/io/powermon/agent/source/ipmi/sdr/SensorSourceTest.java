package io.powermon.agent.source.ipmi.sdr;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.sampling.FakeSource;
import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.source.ipmi.FakeBmc;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SensorSourceTest {
    private final FakeRepository sdr = new FakeRepository();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Pwr Consumption                                            | "Pwr Consumption"
            Power Supply 1, PS 1 Output, PS 1 Input, Power Meter       | "Power Meter"
            CPU Power, Mem Power, PS1 Power In, Sys Power              | "Sys Power"
            PSU1 Power, Total Power Out, Total Power                   | "Total Power"
            PS2 POut, Power2, Power                                    | "Power"
            PSU1 Input, PSU2 Input, HSC0 Input, Total Power, Pwr_Node  | "Pwr_Node"
            PS1 Input Power, PS1 Output Power, PS2 Input Power         | "PS1 Input Power" + "PS2 Input Power"
            PS1 Power In, PS1 Input Power, PSU2_PIN, PSU2_POUT, CPU In | "PS1 Power In" + "PSU2_PIN"
            """)
    void theNodesOwnSensorOrElseTheSupplyInputs(String names, String chosen) {
        Arrays.stream(names.split(", ", -1)).forEach(name -> sdr.add(name, sdr.records.size(), 10));

        assertThat(sdr.rig().report())
                .extracting(SourceReport::state, SourceReport::reason)
                .containsExactly(SourceState.Working, chosen);
    }

    @Test
    void partsAloneAreNotGuessedAt() {
        sdr.add("CPU Power", 1, 10);
        sdr.add("Power", 2, 10)[8] = 0x0A;

        assertThat(sdr.rig().report().reason())
                .contains("name the ones to sum", "\"CPU Power\" (0x01), \"Power\" (0x02)");
    }

    @Test
    void anIdleSupplyCountsButAnUnreadableOneSpoilsTheSum() {
        sdr.add("PS1 Input", 1, 21);
        sdr.add("PS2 Input", 2, 0);
        assertThat(sdr.rig().report().watts()).isEqualTo(210);

        for (String reply : List.of("c0", "cb", "00 05", "00 05 80", "00 05 e0", "00 ff c0")) {
            sdr.readings.put("32/0/0/2", reply);
            assertThat(sdr.rig().report().watts()).as(reply).isNull();
        }
    }

    @Test
    void sensorsCanBeNamedByNameOrNumberAndCountOnce() {
        sdr.add("Sys Power", 1, 50);
        sdr.add("Left", 0x76, 11);
        sdr.add("Right", 17, 12);

        assertThat(sdr.rig(" left", "0x76", "17").report().watts()).isEqualTo(230);
        assertThat(sdr.rig("Middle").report().reason())
                .isEqualTo(
                        "no power sensor is \"Middle\". Found: \"Sys Power\" (0x01), \"Left\" (0x76), \"Right\" (0x11)");
    }

    @Test
    void eachSensorIsAskedOfItsOwnerAndLun() {
        sdr.add("PS1 Input", 7, 1)[6] = 0x01;
        System.arraycopy(FakeBmc.hex("2c 60"), 0, sdr.add("PS2 Input", 7, 1), 5, 2);
        sdr.add("PS3 Input", 7, 1)[5] = (byte) 0xB1;
        sdr.readings.putAll(Map.of("32/0/1/7", "00 14 c0", "44/6/0/7", "00 1e c0"));

        assertThat(sdr.rig().report().watts()).isEqualTo(500);
        assertThat(sdr.rig("7").report().reason()).startsWith("more than one power sensor is \"7\"");
    }

    @Test
    void controlCharactersInANameAreReplaced() {
        sdr.add("a\nb\u001b[2J\u0085\0junk", 1, 10);

        assertThat(sdr.rig("1").report().reason()).isEqualTo("\"a?b?[2J?\"");
    }

    @Test
    void sixBitNamesAreUnpacked() throws SourceFault {
        byte[] record = sdr.add("xxx", 1, 10);
        System.arraycopy(FakeBmc.hex("83 29 dc a6"), 0, record, 47, 4);

        assertThat(sdr.walk().sensors().get(0).name()).isEqualTo("IPMI");
    }

    @ParameterizedTest
    @CsvSource({"MB_HSC_PIN, 0x07", "Hot Swap Pwr, 0x00", "Sled Input, 0x14", "Baseboard Draw, 0x07"})
    void suppliesThatFeedMoreThanTheBoardAreNotTheNode(String name, byte entity) {
        sdr.add("PS1 Input", 1, 40);
        sdr.add("PS2 Input", 2, 42);
        sdr.add(name, 3, 19)[8] = entity;

        assertThat(sdr.rig().report())
                .matches(report -> report.watts() == null)
                .extracting(SourceReport::reason)
                .asString()
                .contains("820 W", name, "190 W", "name the sensors");
        assertThat(sdr.rig(name).report().watts()).isEqualTo(190);
    }

    @ParameterizedTest
    @ValueSource(strings = {"CPU0 Power", "Fan Power", "GPU_HSC_PIN", "DIMM VR In", "Power Cap", "Rail A, Rail B"})
    void aPartSaysNothingAgainstTheSupplies(String names) {
        sdr.add("PS1 Input", 1, 40);
        Arrays.stream(names.split(", ", -1)).forEach(name -> sdr.add(name, 1 + sdr.records.size(), 5));

        assertThat(sdr.rig().report().watts()).isEqualTo(400);
    }

    @Test
    void suppliesAreCheckedAgainAsTheChassisFills() {
        sdr.add("PS1 Input", 1, 22);
        sdr.add("HSC Input", 2, 19);
        MeterRig rig = sdr.rig();
        assertThat(rig.report().watts()).isEqualTo(220);

        sdr.bmc.requests.clear();
        rig.run(100);
        assertThat(sdr.bmc.requests).hasSize(100);

        sdr.readings.put("32/0/0/1", "00 50 c0");
        assertThat(rig.run(720).reported()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"Planar Draw, 29, 290", "Planar Draw, 58,", "Planar Draw, 15,", "CPU Power, 29,"})
    void besideAnEmptyBayTheBoardsSensorServesIfItAgreesWithTheOtherSupplies(String name, int raw, Double watts) {
        sdr.add("PSU0_PIN", 1, 31);
        sdr.add("PSU0_POUT", 2, 28);
        sdr.add("PSU1_PIN", 3, 0);
        sdr.add(name, 4, raw);
        sdr.readings.put("32/0/0/3", "cb");

        assertThat(sdr.rig().report().watts()).isEqualTo(watts);
    }

    @Test
    void aSlowWalkForASecondOpinionDelaysNoSample() {
        for (int supply = 1; supply <= 8; supply++) {
            sdr.add("PS" + supply + " Input", supply, 50);
        }
        sdr.quirk = request -> {
            sdr.clock.advance(FakeRepository.isGet(request) ? 0.4 : 0);
            return null;
        };
        var sensors = new SensorSource(sdr.bmc, new RepositoryCache(sdr.clock), List.of());
        var rig = new MeterRig(sdr.clock, null, List.of(FakeSource.bmc("dcmi", 2000), sensors), List.of());

        Snapshot snapshot = null;
        for (int sample = 0; sample < 10; sample++) {
            long before = sdr.clock.nanos();
            snapshot = rig.sampleAfter(5);
            assertThat((sdr.clock.nanos() - before) / 1e9).isLessThan(8);
        }
        assertThat(snapshot.sources().get(0).flags()).containsExactly(Flag.Disputed);
        assertThat(sdr.reservation).as("walks").isOne();
    }
}
