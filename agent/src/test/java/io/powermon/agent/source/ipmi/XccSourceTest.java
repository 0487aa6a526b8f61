package io.powermon.agent.source.ipmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.Snapshot;
import io.powermon.energy.Component;
import io.powermon.energy.reading.SourceState;
import org.junit.jupiter.api.Test;

class XccSourceTest {
    private static final String LENOVO = "00 20 01 01 00 02 bf 664af0 0000";
    private static final String DELL = "00 20 01 01 00 02 bf a20200 0000";

    private static String powerLayout(String count, String sum) {
        return "00" + count + sum + "00".repeat(32);
    }

    @Test
    void theEnergyLayoutIsTimedByTheBmc() {
        var rig = MeterRig.ofNode(new XccSource(
                FakeBmc.replying(LENOVO, "00 0100 e8030080 0000 10000000 0000", "00 0200 280a0080 f401 14000000 0000"),
                false));

        assertThat(rig.report().state()).isEqualTo(SourceState.Starting);
        Snapshot second = rig.run(1);
        assertThat(second.totals().of(Component.Node).joules()).isEqualTo(1600.5);
        assertThat(second.reported().watts()).isEqualTo(1600.5 / 4);
    }

    @Test
    void aCounterThatFallsGivesNoReading() {
        var rig = MeterRig.ofNode(new XccSource(
                FakeBmc.replying("00 0100 e8030080 0000 10000000 0000", "00 0200 10000000 0000 15000000 0000"), true));

        assertThat(rig.run(2).reported()).isNull();
    }

    @Test
    void thePowerLayoutIsASumOfSamples() {
        assertThat(MeterRig.ofNode(new XccSource(FakeBmc.replying(LENOVO, powerLayout("0a00", "b1110000")), false))
                        .report()
                        .watts())
                .isEqualTo(452.9);
        assertThat(MeterRig.ofNode(new XccSource(FakeBmc.replying(LENOVO, powerLayout("0000", "b1110000")), false))
                        .report()
                        .reason())
                .contains("no power samples");
    }

    @Test
    void otherVendorsAreNotAskedUnlessForced() {
        var dell = FakeBmc.replying(DELL);

        assertThat(MeterRig.ofNode(new XccSource(dell, false)).report().reason())
                .isEqualTo("not a Lenovo BMC (manufacturer 674)");
        assertThat(dell.requests).extracting(Request::netFn).containsExactly(0x06);
        assertThat(MeterRig.ofNode(new XccSource(dell, true)).report().reason()).contains("reply has 12 bytes");
    }
}
