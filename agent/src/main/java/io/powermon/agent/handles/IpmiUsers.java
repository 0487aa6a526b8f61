package io.powermon.agent.handles;

import org.jspecify.annotations.Nullable;

/**
 * Handles on the IPMI interface, node-wide.
 *
 * @param pressure who holds them, once two thirds are taken
 */
public record IpmiUsers(int users, int limit, @Nullable String pressure) {}
