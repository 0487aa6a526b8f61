package io.powermon.agent.source.ipmi;

import io.powermon.energy.reading.Flag;
import io.powermon.energy.reading.SourceFault;
import java.util.Set;

/** A reply to DCMI Get Power Reading. Its minimum, maximum and period are too often wrong to be of use. */
record DcmiPower(int currentWatts, int averageWatts, Set<Flag> flags) {
    private static final int LENGTH = 19;
    private static final int MEASURING = 0x40;

    static DcmiPower parse(Reply reply) throws SourceFault {
        expectDcmi(reply, LENGTH);
        return new DcmiPower(
                reply.u16(2), reply.u16(8), (reply.u8(18) & MEASURING) == 0 ? Set.of(Flag.NotMeasuring) : Set.of());
    }

    static void expectDcmi(Reply reply, int minLength) throws SourceFault {
        if (reply.expect(minLength).u8(1) != Request.DCMI) {
            throw SourceFault.failing(
                    "the BMC's reply is marked %02X, not as DCMI; update its firmware".formatted(reply.u8(1)));
        }
    }
}
