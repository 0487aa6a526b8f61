package io.powermon.agent.state.spool;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.attribution.CpuTimeWeights;
import io.powermon.agent.attribution.GpuAttribution;
import io.powermon.agent.attribution.LearnedIdle;
import io.powermon.agent.attribution.OpenPeriod;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.state.StateFiles;
import io.powermon.agent.state.StoredCounter;
import io.powermon.api.Scope;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code accounting/books.json}. A change to this record, or to any that it holds, is a change of format.
 *
 * @param nextSequence spooled periods from this number on were written just before a crash, and are still in the state
 * @param config null while accounting is off. It lets the agent go on when it restarts while the API server is away
 */
public record AttributionFile(
        int version,
        String node,
        String epoch,
        long nextSequence,
        @JsonProperty("terms") @Nullable AccountingConfig config,
        @JsonProperty("books") StoredState state) {

    /** It reads the earlier ones too. */
    static final int VERSION = 3;

    static final StateFiles.Format<AttributionFile> FORMAT =
            new StateFiles.Format<>(AttributionFile.class, VERSION, AttributionFile::whole, PeriodFile.IF_LOST);

    public record StoredState(
            @Nullable String bootId,
            long observedNanos,
            @Nullable StoredCounter metered,
            long meteredUntilMillis,
            @Nullable Scope lastScope,
            @JsonProperty("claims") CpuTimeWeights weights,
            @Nullable OpenPeriod open,
            Map<Scope, LearnedIdle> idle,
            Map<String, PodName> names,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            GpuAttribution gpus) {

        static StoredState of(AttributionState state) {
            AttributionState.Position at = state.position();
            return at == null
                    ? new StoredState(null, 0, null, 0, null, state.weights(), null, Map.of(), Map.of(), null)
                    : new StoredState(
                            at.bootId(),
                            at.observedNanos(),
                            StoredCounter.of(at.metered()),
                            at.meteredUntilMillis(),
                            at.scope(),
                            state.weights(),
                            state.open(),
                            state.learnedIdle(),
                            state.names(),
                            state.gpus());
        }

        public AttributionState restore() {
            var position = metered == null
                    ? null
                    : new AttributionState.Position(
                            bootId, observedNanos, metered.state(), meteredUntilMillis, lastScope);
            return new AttributionState(position, weights, open, idle, names, gpus);
        }
    }

    boolean differsOnlyInStateFrom(AttributionFile other) {
        return nextSequence == other.nextSequence && Objects.equals(config, other.config);
    }

    private boolean whole() {
        return epoch != null && state != null && state.weights != null && state.idle != null && state.names != null;
    }
}
