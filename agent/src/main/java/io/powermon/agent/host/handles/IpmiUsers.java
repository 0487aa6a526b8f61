package io.powermon.agent.host.handles;

import org.jspecify.annotations.Nullable;

/**
 * Handles on the IPMI interface, node-wide.
 *
 * @param pressure who holds them, once two thirds are taken
 */
public record IpmiUsers(int users, int limit, @Nullable String pressure) {
    /** The pressure without its counts, which creep. Only a change in this triggers a report. */
    public String gist() {
        return pressure == null ? "" : pressure.replaceAll("\\d", "");
    }
}
