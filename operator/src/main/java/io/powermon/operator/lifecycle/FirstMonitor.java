package io.powermon.operator.lifecycle;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.sync.FleetSource;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Creates a catch-all monitor for installs without Helm. NodePowers show earlier use, so a deleted one stays deleted. */
@Singleton
class FirstMonitor {
    private final KubernetesClient client;
    private final FleetSource fleets;
    private Optional<String> name;

    FirstMonitor(KubernetesClient client, FleetSource fleets, OperatorConfig config) {
        this.client = client;
        this.fleets = fleets;
        this.name = config.firstMonitor();
    }

    void createIfUnused() {
        Fleet fleet = fleets.currentFleet().orElse(null);
        if (name.isEmpty() || fleet == null) {
            return;
        }
        if (fleet.monitorCount() == 0 && fleet.nodes().stream().allMatch(node -> node.nodePower() == null)) {
            var monitor = new PowerMonitor();
            monitor.getMetadata().setName(name.get());
            client.resource(monitor).create();
        }
        name = Optional.empty();
    }
}
