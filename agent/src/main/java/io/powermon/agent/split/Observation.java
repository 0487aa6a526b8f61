package io.powermon.agent.split;

import io.powermon.agent.cgroups.CpuUsage;
import io.powermon.agent.cgroups.PodName;
import io.powermon.agent.energy.Account;
import io.powermon.api.Scope;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The node at one moment.
 *
 * @param metered the total behind the reported watts
 * @param meteredUntilMillis the wall-clock time up to which that total is booked
 * @param scope null if there is no reading now
 * @param cpu null if the cgroups cannot be read
 * @param names may leave out those that the books know already
 */
public record Observation(
        @Nullable String bootId,
        long nanos,
        Account.Balance metered,
        long meteredUntilMillis,
        @Nullable Scope scope,
        @Nullable CpuUsage cpu,
        Map<String, PodName> names) {}
