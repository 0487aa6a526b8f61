package io.powermon.agent.sampling;

import io.powermon.energy.Component;
import io.powermon.energy.integration.Total;
import java.util.Map;

/**
 * The node's energy totals. They overlap, and are never added together.
 *
 * @param reported follows the source behind the reported watts, whichever that is at the time
 * @param gpus by id
 */
public record Totals(Map<Component, Total> byComponent, Total reported, Map<String, Total> gpus) {
    public static final Totals ZERO = new Totals(Map.of(), Total.ZERO, Map.of());

    public Total of(Component component) {
        return byComponent.getOrDefault(component, Total.ZERO);
    }
}
