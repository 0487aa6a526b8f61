package io.powermon.agent.sdr;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.ipmi.FakeBmc;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.agent.source.SourceFault;
import io.powermon.agent.source.SourceState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
