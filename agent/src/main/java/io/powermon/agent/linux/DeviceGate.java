package io.powermon.agent.linux;

import io.powermon.agent.source.SourceFault;

/** Asked before every device is opened. */
@FunctionalInterface
public interface DeviceGate {
    void admit() throws SourceFault;
}
