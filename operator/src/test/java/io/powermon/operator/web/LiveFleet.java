package io.powermon.operator.web;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.budget.model.BudgetEvaluator;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.budget.model.Workloads;
import io.powermon.operator.controller.findings.model.FleetFindings;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.monitor.model.MonitorStatusBuilder;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Fleet;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.controller.sync.SyncResult;
import io.powermon.operator.web.view.LiveData;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Nodes and budgets, and what a pass over them gives the views. */
final class LiveFleet {
    static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

    private final Map<String, NodeState> nodes = new TreeMap<>();
    Workloads workloads = pod -> null;
    private final BudgetEvaluator evaluator = new BudgetEvaluator(pod -> workloads.of(pod));
    private final List<PowerBudget> budgets = new ArrayList<>();

    /** Takes the fields of a status, in YAML. */
    void put(String name, String rack, ReadingState state, String fields) {
        nodes.put(name, Fixtures.nodeState(name, state, "{" + fields + "}", Map.of("rack", rack)));
    }

    void draw(String name, String rack, int watts) {
        put(name, rack, ReadingState.WHOLE_NODE, "state: Measuring, source: dcmi, scope: Node, watts: " + watts);
    }

    void turnOnAccounting(String name) {
        nodes.put(name, Fixtures.withAccounting(nodes.get(name)));
    }

    /** Each is newer than the last. */
    void addBudget(String name, String spec) {
        budgets.add(Fixtures.parse(
                "{metadata: {name: %1$s, uid: %1$s, generation: 1, creationTimestamp: '%2$s'}, spec: %3$s}"
                        .formatted(name, NOW.minusSeconds(100L - budgets.size()), spec),
                PowerBudget.class));
    }

    void removeBudgets() {
        budgets.clear();
    }

    LiveData data() {
        List<NodeState> all = List.copyOf(nodes.values());
        PowerMonitor monitor = Fixtures.monitor("all", 1, "{}");
        var ofNodes = NodeFindings.of(all, Map.of(), Map.of(), Optional.empty());
        monitor.setStatus(new MonitorStatusBuilder(
                        monitor, all, ofNodes, Optional.empty(), new LedgerHealth(LedgerHealth.Reason.Off, ""))
                .status(1, Optional.empty(), NOW));
        var sync = new SyncResult(
                new Fleet(all, List.of(monitor), 1),
                Map.of(),
                evaluator.evaluate(budgets, all, Map.of(), NOW, 0),
                true,
                NOW);
        sync.budgets()
                .values()
                .forEach(evaluation -> evaluation
                        .budget()
                        .setStatus(BudgetStatusBuilder.status(evaluation.budget(), evaluation, NOW)));
        var findings = new FleetFindings(all, List.of(monitor), budgets, any -> ofNodes, NOW);
        return LiveData.of(sync, findings, Optional.empty(), ZONE, workloads);
    }
}
