package io.powermon.agent.state.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code state.log}. A change to this record, to any that it holds, or to the EnergyRecord's format raises
 * {@link #VERSION}.
 *
 * @param node guards against a disk image that was cloned from another node
 * @param serial counts the entries, so the highest is the latest
 * @param accounting null if accounting has never been on
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredState(
        int version,
        String node,
        long serial,
        @Nullable StoredTotals totals,
        @Nullable StoredAccounting accounting) {
    public static final int VERSION = 1;
}
