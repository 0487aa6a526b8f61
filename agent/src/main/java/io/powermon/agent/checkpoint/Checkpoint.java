package io.powermon.agent.checkpoint;

import io.powermon.agent.energy.Account;
import io.powermon.agent.energy.Balances;
import io.powermon.api.Settings;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code checkpoint.json}. A change to this record, or to any that it holds, is a change of format.
 *
 * @param node guards against a disk image that was cloned from another node
 * @param bootId the balances' monotonic times mean something only within this boot
 * @param settings let the agent go on sampling when it restarts while the API server is away
 */
public record Checkpoint(
        int version,
        String node,
        @Nullable String bootId,
        long savedEpochMillis,
        Balances balances,
        Settings settings) {
    public static final int VERSION = 1;

    /** The balances to open with. After a reboot nothing is bridged, and the time away is a gap. */
    public Balances resume(@Nullable String currentBootId, long nowNanos, Instant now) {
        if (bootId != null
                && bootId.equals(currentBootId)
                && balances.reported().bookedUntilNanos() <= nowNanos) {
            return balances;
        }
        double awaySeconds = Math.max(0, (now.toEpochMilli() - savedEpochMillis) / 1e3);
        UnaryOperator<Account.Balance> reopen =
                old -> new Account.Balance(old.joules(), old.gapSeconds() + awaySeconds, nowNanos);
        return new Balances(
                reopen.apply(balances.node()),
                reopen.apply(balances.cpuAndMemory()),
                reopen.apply(balances.reported()),
                null);
    }
}
