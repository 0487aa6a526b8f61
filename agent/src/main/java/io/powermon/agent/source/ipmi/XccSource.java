package io.powermon.agent.source.ipmi;

import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.util.List;
import java.util.Set;

/** Lenovo XClarity Controller. The length of its reply tells an energy counter from a sum of power samples. */
public final class XccSource implements BmcSource {
    private static final Set<Long> LENOVO = Set.of(19_046L, 20_301L);
    private static final int ENERGY_LAYOUT = 15;
    private static final int POWER_LAYOUT = 39;

    private final Bmc bmc;
    private boolean mayAsk;

    /** Unless forced, no other vendor's BMC is sent Lenovo's command. */
    public XccSource(Bmc bmc, boolean forced) {
        this.bmc = bmc;
        this.mayAsk = forced;
    }

    @Override
    public String name() {
        return "xcc";
    }

    @Override
    public Reading read() throws SourceFault {
        try (Bmc.Session session = bmc.open()) {
            if (!mayAsk) {
                long manufacturer = (session.ask(Request.deviceId()).expect(10).u32(6) >> 8) & 0xF_FFFF;
                if (!LENOVO.contains(manufacturer)) {
                    throw SourceFault.unsupported("not a Lenovo BMC (manufacturer " + manufacturer + ")");
                }
                mayAsk = true;
            }
            return parse(session.ask(Request.xccEnergy()).expect(1));
        }
    }

    private static Reading parse(Reply reply) throws SourceFault {
        return switch (reply.length()) {
            case ENERGY_LAYOUT ->
                new Reading.Counters(
                        // Where it rolls over is unconfirmed, so the one interval that holds a rollover becomes a gap.
                        List.of(new CounterValue(
                                "XCC", reply.u32(3) * 1_000_000 + reply.u16(7) * 1_000L, CounterValue.UNKNOWN_RANGE)),
                        "XCC energy counter",
                        reply.u32(9) * 1_000 + reply.u16(13));
            case POWER_LAYOUT -> {
                if (reply.u16(1) == 0) {
                    throw SourceFault.failing("the XCC has no power samples yet");
                }
                yield new Reading.Gauge((double) reply.u32(3) / reply.u16(1), "XCC power samples");
            }
            default ->
                throw SourceFault.unsupported("the XCC's reply has %d bytes; known layouts have %d and %d"
                        .formatted(reply.length(), ENERGY_LAYOUT, POWER_LAYOUT));
        };
    }
}
