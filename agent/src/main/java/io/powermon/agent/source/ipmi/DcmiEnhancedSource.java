package io.powermon.agent.source.ipmi;

import static java.util.Comparator.comparingInt;

import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.util.stream.IntStream;

/** The node's rolling average power, over the shortest period that the BMC advertises. */
public final class DcmiEnhancedSource implements BmcSource {
    private static final int[] SECONDS_PER_UNIT = {1, 60, 3600, 86_400};
    private static final int UNKNOWN = 0;

    private final Bmc bmc;
    private int period = UNKNOWN;

    public DcmiEnhancedSource(Bmc bmc) {
        this.bmc = bmc;
    }

    @Override
    public String name() {
        return "dcmi-enhanced";
    }

    /** Its period may be an hour, so it can differ from the present power with nothing wrong. */
    @Override
    public boolean givesSecondOpinion() {
        return false;
    }

    @Override
    public Reading read() throws SourceFault {
        try (Bmc.Session session = bmc.open()) {
            if (period == UNKNOWN) {
                period = shortestPeriod(session.ask(Request.dcmiAveragingPeriods()));
            }
            DcmiPower power = DcmiPower.parse(session.ask(Request.dcmiRollingAverage(period)));
            return new Reading.Gauge(
                    power.averageWatts(), "DCMI rolling average over " + seconds(period) + " s", power.flags(), false);
        } catch (SourceFault fault) {
            period = UNKNOWN; // new firmware may have other periods
            throw fault;
        }
    }

    private static int shortestPeriod(Reply capabilities) throws SourceFault {
        DcmiPower.expectDcmi(capabilities, 6);
        int count = capabilities.u8(5);
        capabilities.expect(6 + count);
        return IntStream.range(6, 6 + count)
                .mapToObj(capabilities::u8)
                .filter(period -> seconds(period) > 0)
                .min(comparingInt(DcmiEnhancedSource::seconds))
                .orElseThrow(() -> SourceFault.unsupported("the BMC advertises no averaging period"));
    }

    private static int seconds(int period) {
        return (period & 0x3F) * SECONDS_PER_UNIT[period >> 6];
    }
}
