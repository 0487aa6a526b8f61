package io.powermon.agent.source.ipmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.agent.sampling.MeterRig;
import io.powermon.agent.sampling.SourceReport;
import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DcmiSourceTest {
    private static SourceReport read(String reply) {
        return MeterRig.ofNode(new DcmiSource(FakeBmc.replying(reply))).report();
    }

    @Test
    void oneCommandOnOneHandleGivesTheCurrentWatts() {
        var bmc = FakeBmc.replying(FakeBmc.dcmi(354));

        assertThat(MeterRig.ofNode(new DcmiSource(bmc)).run(3).reported().watts())
                .isEqualTo(354);
        assertThat(bmc.requests)
                .hasSize(3)
                .allSatisfy(request -> assertThat(request.data()).isEqualTo(FakeBmc.hex("dc 01 00 00")));
        assertThat(bmc.opens).isEqualTo(3);
        assertThat(bmc.isOpen).isFalse();
    }

    @Test
    void aPlausibleValueWithTheStateBitClearIsAcceptedAndFlagged() {
        SourceReport report = read(FakeBmc.dcmi(271).replaceFirst("40$", "00"));

        assertThat(report.watts()).isEqualTo(271);
        assertThat(report.flags()).containsExactly(Flag.NotMeasuring);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c1       | Unsupported | does not support DCMI Get Power Reading (code C1)
            c0       | Busy        | busy
            c3       | Failing     | timed out
            d4       | Denied      | allow in-band IPMI
            6f       | Unsupported | licence
            ff       | Failing     | code FF
            ''       | Failing     | code FF
            00       | Failing     | 1 bytes of 19
            00dc6201 | Failing     | 4 bytes of 19
            00 aa 6201 0000 0000 0000 00000000 00000000 40 | Failing | not as DCMI
            00 dc 0000 0000 0000 0000 00000000 00000000 00 | Failing | 0 W
            00 dc ffff 0100 0200 0300 00000000 00000000 40 | Failing | placeholder
            """)
    void anyOtherReplyGivesAStateAndAReason(String reply, SourceState state, String reason) {
        SourceReport report = read(reply);

        assertThat(report.watts()).isNull();
        assertThat(report.state()).isEqualTo(state);
        assertThat(report.reason()).contains(reason);
    }

    @Test
    void enhancedModeAveragesOverTheShortestAdvertisedPeriod() {
        var bmc = FakeBmc.replying("00 dc 01 05 02 04 81 00 1e 41", FakeBmc.dcmi(354));
        var rig = MeterRig.ofNode(new DcmiEnhancedSource(bmc));
        rig.run(1);

        assertThat(rig.report())
                .extracting(SourceReport::watts, SourceReport::reason)
                .containsExactly(300.0, "DCMI rolling average over 30 s");
        assertThat(bmc.requests).hasSize(3).last().extracting(Request::data).isEqualTo(FakeBmc.hex("dc 02 1e 00"));
    }

    @Test
    void enhancedModeNeedsAPeriod() {
        assertThat(MeterRig.ofNode(new DcmiEnhancedSource(FakeBmc.replying("00 dc 01 05 02 00")))
                        .report()
                        .state())
                .isEqualTo(SourceState.Unsupported);
    }
}
