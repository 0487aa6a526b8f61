package io.powermon.agent.source.ipmi;

import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;

/** The node's present power, in one command. */
public record DcmiSource(Bmc bmc) implements BmcSource {
    @Override
    public String name() {
        return "dcmi";
    }

    @Override
    public Reading read() throws SourceFault {
        DcmiPower power = DcmiPower.parse(bmc.ask(Request.dcmiPower()));
        return new Reading.Gauge(power.currentWatts(), "DCMI Get Power Reading", power.flags(), false);
    }
}
