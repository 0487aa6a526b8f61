package io.powermon.agent.source.ipmi;

import io.powermon.agent.source.PowerSource;
import java.time.Duration;

/** A source that asks the BMC. */
public interface BmcSource extends PowerSource {
    @Override
    default Responder responder() {
        return Responder.BMC;
    }

    @Override
    default Duration deadline() {
        return OpenIpmi.REPLY_TIMEOUT.multipliedBy(2).plusSeconds(1);
    }
}
