package io.powermon.meter.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.device.SystemIdentity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One poll's result, as {@code read} prints it. */
record ReadOutput(
        String state,
        @Nullable Cause cause,
        String reason,
        @Nullable Sample sample) {
    static ReadOutput of(MeterFault fault) {
        return new ReadOutput("Failing", fault.cause(), fault.reason(), null);
    }

    static ReadOutput of(Sample sample) {
        return new ReadOutput(sample.off() ? "Off" : "Working", null, sample.explanation(), sample);
    }

    boolean hasWatts() {
        return sample != null && sample.watts() != null;
    }

    boolean hasSameFigures(ReadOutput other) {
        return (sample == null || other.sample == null)
                ? cause == other.cause
                : Objects.equals(sample.watts(), other.sample.watts())
                        && Objects.equals(sample.kilowattHours(), other.sample.kilowattHours());
    }

    String json() {
        SystemIdentity system = sample == null ? null : sample.system();
        return JsonNodeFactory.instance
                .objectNode()
                .put("watts", decimal(sample == null ? null : sample.watts()))
                .put("state", state)
                .put("cause", cause == null ? null : cause.name())
                .put("reason", reason)
                .put("source", sample == null ? null : sample.source())
                .put("system", system == null ? null : system.path())
                .put("uuidConfirmed", system != null && system.confirmed())
                .put("kilowattHours", decimal(sample == null ? null : sample.kilowattHours()))
                .toString();
    }

    String text() {
        if (sample == null) {
            return "No reading. " + cause + ": " + reason;
        }
        List<String> lines = new ArrayList<>();
        if (sample.watts() == null) {
            lines.add("No reading. Off: " + reason);
        } else {
            lines.add("%.1f W from %s%s"
                    .formatted(sample.watts(), sample.source(), sample.off() ? ". The host is off" : ""));
            lines.add("Why:    " + sample.choice());
        }
        SystemIdentity system = sample.system();
        if (system != null) {
            lines.add("System: " + system.path()
                    + (system.confirmed() ? ", confirmed by its UUID" : ", not confirmed by a UUID"));
        }
        if (sample.kilowattHours() != null) {
            lines.add("Energy: " + decimal(sample.kilowattHours()) + " kWh on its own counter");
        }
        return String.join("\n", lines);
    }

    /** With no exponent, and without the noise of binary fractions. */
    private static @Nullable BigDecimal decimal(@Nullable Double value) {
        return value == null || !Double.isFinite(value)
                ? null
                : new BigDecimal(BigDecimal.valueOf(value)
                        .setScale(6, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString());
    }
}
