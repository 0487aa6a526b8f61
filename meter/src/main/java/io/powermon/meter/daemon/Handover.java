package io.powermon.meter.daemon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.PowerMeterStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a meter needs to go on where an earlier one stopped, for one server or PDU.
 *
 * @param time of the last poll
 * @param count only of a server whose last poll gave watts
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Handover(@Nullable String time, Logins logins, EnergyCount.@Nullable Saved count) {
    static final Handover NONE = new Handover(null, Logins.NONE, null);

    Handover {
        logins = requireNonNullElse(logins, Logins.NONE);
    }

    static Handover of(@Nullable MeterReading reading) {
        if (reading == null) {
            return NONE;
        }
        return new Handover(
                reading.time(), new Logins(reading.retryTime(), reading.session()), EnergyCount.Saved.of(reading));
    }

    static Handover of(@Nullable PowerMeterStatus status, String pdu) {
        if (status == null) {
            return NONE;
        }
        return status.pdu(pdu)
                .map(reading ->
                        new Handover(status.updateTime(), new Logins(reading.retryTime(), reading.session()), null))
                .orElse(NONE);
    }

    /** Returns this one unless the other is later. */
    Handover orLater(Handover other) {
        return other.instant().isAfter(instant()) ? other : this;
    }

    Instant instant() {
        return Api.instant(time).orElse(Instant.EPOCH);
    }
}
