package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePowerStatus;
import io.powermon.api.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a fresh report says of open handles.
 *
 * @param drift how the agent's handles break its limits, if they do
 */
public record NodeHandles(Optional<NodePowerStatus.Handles> counts, Optional<String> drift) {
    static final NodeHandles NONE = new NodeHandles(Optional.empty(), Optional.empty());

    static NodeHandles of(NodePowerStatus report, @Nullable Settings settings) {
        Optional<NodePowerStatus.Handles> counts = Optional.ofNullable(report.handles());
        return new NodeHandles(
                counts,
                settings == null
                        ? Optional.empty()
                        : counts.flatMap(held -> settings.drift().evidence(held.device(), held.growth())));
    }

    /** Who holds the IPMI interface's handles, if few are left. */
    public Optional<String> ipmiPressure() {
        return counts.map(NodePowerStatus.Handles::ipmiPressure);
    }

    boolean areHealthy() {
        return drift.isEmpty() && ipmiPressure().isEmpty();
    }
}
