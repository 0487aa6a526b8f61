package io.powermon.agent.source.ipmi.sdr;

import static io.powermon.agent.source.ipmi.sdr.FakeRepository.id;
import static io.powermon.agent.source.ipmi.sdr.FakeRepository.isGet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.agent.sampling.MeterRig;
import io.powermon.energy.reading.SourceFault;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RepositoryWalkTest {
    private final FakeRepository sdr = new FakeRepository();

    @BeforeEach
    void twoSuppliesAndAFan() {
        sdr.add("PS1 Input Power", 1, 12);
        sdr.add("PS2 Input Power", 2, 13);
        sdr.add("Fan", 3, 40)[21] = 18;
    }

    private void assertWhole() throws SourceFault {
        Repository found = sdr.walk();
        assertThat(found.sensors()).extracting(Sensor::name).containsExactly("PS1 Input Power", "PS2 Input Power");
        assertThat(found.shortfall()).isNull();
    }

    @Test
    void aCancelledReservationIsRenewed() throws SourceFault {
        sdr.quirk = request -> {
            if (sdr.bmc.requests.size() % 7 == 5) {
                sdr.reservation++;
            }
            return null;
        };
        assertWhole();
    }

    @Test
    void aReaderThatAlwaysLosesItsReservationGivesUp() {
        sdr.quirk = request -> isGet(request) ? "c5" : null;
        assertThatThrownBy(sdr::walk).hasMessageContaining("keeps cancelling");
    }

    @Test
    void piecesShrinkUntilTheBmcManages() throws SourceFault {
        sdr.quirk = request -> isGet(request) && request.data()[5] > 6 ? "ca" : null;
        assertWhole();
    }

    @Test
    void shortPiecesAndSurplusBytesAreBothTaken() throws SourceFault {
        sdr.quirk = request -> !isGet(request)
                ? null
                : request.data()[5] == 16 && request.data()[4] == 5
                        ? sdr.usual(request).substring(0, 20)
                        : sdr.usual(request) + "eeee";
        assertWhole();
    }

    @Test
    void infoAndReservationsAreOptional() throws SourceFault {
        sdr.quirk = request -> isGet(request) ? null : "c1";
        assertWhole();
    }

    @Test
    void aLoopEndsTheWalk() throws SourceFault {
        sdr.lastNextId = 0x10;
        assertWhole();
    }

    @Test
    void aLastRecordIsLeftOnceItHasTimedOutInTwoWalks() {
        sdr.quirk = request -> isGet(request) && id(request) == 0x30 ? "c3" : null;
        MeterRig rig = sdr.rig();

        assertThat(rig.report().watts()).as("it might be a third supply").isNull();
        assertThat(rig.report().watts()).isEqualTo(250);
    }

    @Test
    void aRepositoryThatIsNeverWholeIsNotWalkedOverAndOver() {
        sdr.quirk = request -> isGet(request) && id(request) == 0x20 ? "ff" : null;
        sdr.rig().run(720);

        assertThat(sdr.reservation).as("walks in an hour").isEqualTo(5);
    }

    @Test
    void halfOfTheSuppliesIsNeverTakenForAll() {
        sdr.quirk = request -> isGet(request) && id(request) == 0x20 ? "ff" : null;
        MeterRig rig = sdr.rig();
        assertThat(rig.report())
                .matches(report -> report.watts() == null && report.reason().contains("stopped at record 0020"));

        sdr.quirk = request -> null;
        assertThat(rig.report().watts()).isEqualTo(250);
    }

    @Test
    void anEndlessRepositoryStopsAtTheLimit() throws SourceFault {
        sdr.quirk = request -> isGet(request) ? "00" + FakeRepository.le(id(request) + 1) + "0000 51 c0 09" : null;

        assertThat(sdr.walk().shortfall()).contains("limit of 2048 records");
        assertThat(sdr.bmc.requests).hasSize(RepositoryWalk.MAX_RECORDS + 2);
    }

    @Test
    void aSlowRepositoryStopsAtTheLimit() throws SourceFault {
        sdr.quirk = request -> {
            sdr.clock.advance(30);
            return null;
        };
        assertThat(sdr.walk().shortfall()).contains("180 s");
    }

    @Test
    void theWalkIsRepeatedOnlyWhenTheRepositoryChanges() {
        MeterRig rig = sdr.rig();
        rig.run(1);
        sdr.bmc.requests.clear();
        rig.run(1000);
        assertThat(sdr.bmc.requests).noneMatch(FakeRepository::isGet);
        assertThat(sdr.bmc.opens).isEqualTo(1001);

        sdr.add("Sys Power", 9, 22);
        assertThat(rig.run(250).reported().watts()).isEqualTo(220);
    }
}
