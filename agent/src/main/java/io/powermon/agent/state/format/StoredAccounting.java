package io.powermon.agent.state.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.api.Accounting;
import io.powermon.api.EnergyRecordSpec.Period;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Accounting's state: the open period, what it goes on from, and the latest closed periods.
 *
 * @param nextSequence the number that the next closed period gets
 * @param config null while accounting is off. It lets the agent go on when it restarts while the API server is away
 * @param attribution null before the first observation
 * @param closed the periods that the ledger has yet to take, and that have no file in the spool
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredAccounting(
        String epoch,
        long nextSequence,
        @Nullable StoredConfig config,
        @Nullable StoredAttribution attribution,
        List<Period> closed) {

    public StoredAccounting {
        closed = requireNonNullElse(closed, List.of());
    }

    public record StoredConfig(
            String monitor,
            Accounting settings,
            StoredMachine machine,
            @Nullable StoredCorrection correction) {}

    public record StoredMachine(int cpus, boolean gpus) {}

    public record StoredCorrection(int calibrationPermille, boolean addsGpus) {}
}
