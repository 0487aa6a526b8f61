package io.powermon.agent.source.ipmi.sdr;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The power sensors that a walk of the SDR repository found.
 *
 * @param shortfall why there may be more
 * @param onlyLastMissing the BMC failed its very last record, and no other
 * @param stamp changes when the repository does; empty if the BMC does not tell
 */
public record Repository(List<Sensor> sensors, @Nullable String shortfall, boolean onlyLastMissing, String stamp) {
    String listing() {
        return sensors.isEmpty()
                ? "none"
                : sensors.stream()
                        .map(sensor -> "\"%s\" (0x%02x)".formatted(sensor.name(), sensor.number()))
                        .collect(joining(", "));
    }
}
