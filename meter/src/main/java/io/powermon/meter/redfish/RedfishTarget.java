package io.powermon.meter.redfish;

import org.jspecify.annotations.Nullable;

/**
 * What to read by Redfish.
 *
 * @param path a system, a chassis, a PDU, or the resource with the reading
 * @param uuid the system's, as its host reports it
 */
public record RedfishTarget(
        Kind kind, @Nullable String path, @Nullable String uuid, boolean usesSession) {
    public enum Kind {
        SERVER,
        PDU,
        /** A PDU if it lists one, or a power shelf and no system, and otherwise a server. */
        EITHER
    }
}
