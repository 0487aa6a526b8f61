package io.powermon.operator.lifecycle;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.sync.NodeSyncLoop;
import io.powermon.operator.controller.sync.SyncResult;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Creates a catch-all monitor for installs without Helm. NodePowers show earlier use, so a deleted one stays deleted. */
@Singleton
class FirstMonitor {
    private final KubernetesClient client;
    private final NodeSyncLoop syncLoop;
    private Optional<String> name;

    FirstMonitor(KubernetesClient client, NodeSyncLoop syncLoop, OperatorConfig config) {
        this.client = client;
        this.syncLoop = syncLoop;
        this.name = config.firstMonitor();
    }

    void createIfUnused() {
        Fleet fleet = syncLoop.latest().map(SyncResult::fleet).orElse(null);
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
