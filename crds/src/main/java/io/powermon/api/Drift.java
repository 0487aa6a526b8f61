package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import java.util.Optional;

public record Drift(
        @JsonPropertyDescription(
                "Restart evicts an agent that leaks handles, or whose read of its GPUs has hung for 5 minutes. Warn is a dry run: the same condition and Event, and no restart.")
        @Default("Restart")
        Action action,

        @JsonPropertyDescription(
                "An agent that holds this many device handles between reads is leaking, and stops opening devices. The IPMI driver admits 30 for the whole node.")
        @Default("" + DEFAULT_DEVICE_HANDLES)
        @Min(1)
        @Max(16)
        Integer maxDeviceHandles,

        @JsonPropertyDescription(
                "An agent that holds this many more handles of any kind than after warm-up is leaking.")
        @Default("" + DEFAULT_GROWTH)
        @Min(32)
        @Max(65536)
        Integer maxHandleGrowth,

        @JsonPropertyDescription("The shortest time between two restarts of one node's agent.")
        @Default("" + DEFAULT_COOL_DOWN_SECONDS)
        @Min(10)
        @Max(3600)
        Integer coolDownSeconds) {

    static final int DEFAULT_DEVICE_HANDLES = 3;
    static final int DEFAULT_GROWTH = 64;
    static final int DEFAULT_COOL_DOWN_SECONDS = 600;
    public static final Drift DEFAULTS =
            new Drift(Action.Restart, DEFAULT_DEVICE_HANDLES, DEFAULT_GROWTH, DEFAULT_COOL_DOWN_SECONDS);

    public Drift {
        action = requireNonNullElse(action, Action.Restart);
        maxDeviceHandles = requireNonNullElse(maxDeviceHandles, DEFAULT_DEVICE_HANDLES);
        maxHandleGrowth = requireNonNullElse(maxHandleGrowth, DEFAULT_GROWTH);
        coolDownSeconds = requireNonNullElse(coolDownSeconds, DEFAULT_COOL_DOWN_SECONDS);
    }

    public enum Action {
        Restart,
        Warn
    }

    /** How these counts break the limits, if they do. */
    public Optional<String> evidence(int deviceHandles, int handleGrowth) {
        if (deviceHandles >= maxDeviceHandles) {
            return Optional.of("the agent holds %d device handles between reads (limit %d)"
                    .formatted(deviceHandles, maxDeviceHandles));
        }
        if (handleGrowth >= maxHandleGrowth) {
            return Optional.of("the agent holds %d more handles than after warm-up (limit %d)"
                    .formatted(handleGrowth, maxHandleGrowth));
        }
        return Optional.empty();
    }
}
