package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.Objects;

/** How far the ledger has committed one node's periods. */
public record Receipt(
        @JsonPropertyDescription("As in the EnergyRecord.") String epoch,
        @JsonPropertyDescription("The last one committed.") long sequence) {

    public boolean covers(Receipt other) {
        return Objects.equals(epoch, other.epoch) && sequence >= other.sequence;
    }
}
