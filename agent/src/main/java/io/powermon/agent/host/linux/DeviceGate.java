package io.powermon.agent.host.linux;

import io.powermon.energy.reading.SourceFault;

/** Asked before every device is opened. */
@FunctionalInterface
public interface DeviceGate {
    void admit() throws SourceFault;
}
