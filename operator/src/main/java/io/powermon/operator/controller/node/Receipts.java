package io.powermon.operator.controller.node;

import io.powermon.api.Accounting;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.PowerMonitor;
import io.powermon.api.Receipt;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.ClusterView;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes receipts from the ledger's thread to the node pass, which writes each into its NodePower's spec. A receipt
 * tells the agent which periods are in the ledger, so that it can delete them.
 */
@Singleton
public class Receipts {
    private final ClusterView cache;
    private final boolean accounting;
    private final Map<String, Receipt> byNode = new ConcurrentHashMap<>();

    public Receipts(ClusterView cache, OperatorConfig config) {
        this.cache = cache;
        accounting = config.ledger().isConfigured();
    }

    public void committed(String node, Receipt receipt) {
        byNode.put(node, receipt);
        cache.touch(node);
    }

    /** Whether the agent has been told, or will be, that these periods are in. */
    public boolean isCommitted(String node, Receipt receipt) {
        Receipt known = latest(node, NodeState.specOf(cache.nodePower(node)));
        return known != null && known.covers(receipt);
    }

    NodePowerSpec addTo(NodePowerSpec spec, NodeState state) {
        PowerMonitor monitor = state.agentsMonitor();
        Accounting settings = !accounting || monitor == null
                ? null
                : monitor.getSpec() == null
                        ? state.spec().accounting()
                        : monitor.getSpec().accounting();
        return spec.withAccounting(settings).withReceipt(latest(state.name(), state.spec()));
    }

    /** The spec is ahead if another replica has led meanwhile. */
    private @Nullable Receipt latest(String node, NodePowerSpec spec) {
        Receipt own = byNode.get(node);
        return own == null || (spec.receipt() != null && spec.receipt().covers(own)) ? spec.receipt() : own;
    }

    /** The most that the agents' EnergyRecords take of the write budget. */
    public double recordsPerSecond(Fleet fleet) {
        return accounting
                ? (double) fleet.monitoredCount() / (Accounting.FLEET_INTERVALS_PER_HAND_OVER * fleet.intervalSeconds())
                : 0;
    }

    void forget(String node) {
        byNode.remove(node);
    }
}
