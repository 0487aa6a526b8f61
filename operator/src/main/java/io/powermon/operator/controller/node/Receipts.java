package io.powermon.operator.controller.node;

import io.powermon.api.Accounting;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.PowerMonitor;
import io.powermon.api.Receipt;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.kube.ClusterCache;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the ledger has committed. The sweep writes it into each NodePower's spec, at the pace of all its writes. */
@Singleton
public class Receipts {
    private final ClusterCache cache;
    private final boolean accounting;
    private final Map<String, Receipt> byNode = new ConcurrentHashMap<>();

    Receipts(ClusterCache cache, OperatorConfig config) {
        this.cache = cache;
        accounting = config.ledger().isConfigured();
    }

    public void committed(String node, Receipt receipt) {
        byNode.put(node, receipt);
        cache.touch(node);
    }

    /** Whether the agent has been told, or will be, that these periods are in. */
    public boolean cover(String node, Receipt offered) {
        Receipt known = latest(node, NodeState.specOf(cache.nodePower(node)));
        return known != null && known.covers(offered);
    }

    NodePowerSpec addTo(NodePowerSpec spec, NodeState member) {
        PowerMonitor monitor = member.agentsMonitor();
        Accounting terms = !accounting || monitor == null
                ? null
                : monitor.getSpec() == null
                        ? member.spec().accounting()
                        : monitor.getSpec().accounting();
        return spec.withAccounting(terms, latest(member.name(), member.spec()));
    }

    /** The spec is ahead if another replica has led meanwhile. */
    private @Nullable Receipt latest(String node, NodePowerSpec spec) {
        Receipt own = byNode.get(node);
        return own == null || (spec.receipt() != null && spec.receipt().covers(own)) ? spec.receipt() : own;
    }

    /** The most that the agents' EnergyRecords take of the write budget. */
    public double handOversPerSecond(Fleet fleet) {
        return accounting
                ? (double) fleet.monitoredCount() / (Accounting.FLEET_INTERVALS_PER_HAND_OVER * fleet.intervalSeconds())
                : 0;
    }

    void forget(String node) {
        byNode.remove(node);
    }
}
