package io.powermon.operator.controller.budget.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.powermon.api.PowerBudget;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** 125 racks of 40 nodes, each with a limit of 16 kW. */
class PriorityReportersTest {
    private final PowerBudget budget = Fixtures.parse(
            "{metadata: {name: b, uid: b}, spec: {perLabel: rack, limitWatts: 16000}}", PowerBudget.class);
    private final Map<Integer, NodeState> templates = new HashMap<>();
    private final BudgetEvaluator evaluator = new BudgetEvaluator();
    private final PriorityReporters reporters = new PriorityReporters(50);

    private Set<String> choose(long second, int fleetInterval, IntUnaryOperator wattsOfNode) {
        List<NodeState> nodes = IntStream.range(0, 5000)
                .mapToObj(i -> {
                    NodeState like = templates.computeIfAbsent(
                            wattsOfNode.applyAsInt(i),
                            watts -> Fixtures.nodeState("n", ReadingState.WHOLE_NODE, "{watts: " + watts + "}"));
                    Node node = new NodeBuilder()
                            .withNewMetadata()
                            .withName("n" + i)
                            .addToLabels("rack", "r" + i / 40)
                            .endMetadata()
                            .build();
                    return new NodeState(
                            node,
                            like.monitor(),
                            like.nodePower(),
                            like.pod(),
                            like.readingState(),
                            null,
                            null,
                            Fixtures.NOW);
                })
                .toList();
        return reporters.choose(
                evaluator
                        .evaluate(List.of(budget), nodes, Fixtures.NOW, second * 1_000_000_000)
                        .values(),
                fleetInterval,
                second * 1_000_000_000);
    }

    @Test
    void aRiseAtTheSampleNodeBringsItsWholeRackToTheFrontForAWhile() {
        assertThat(choose(0, 160, node -> 200)).hasSize(125).contains("n400").doesNotContain("n401");

        assertThat(choose(1, 160, node -> node == 400 ? 450 : 200))
                .hasSize(125 + 39)
                .startsWith("n400", "n401");
        assertThat(choose(40, 160, node -> node == 400 ? 450 : 200)).hasSize(125);
    }

    @Test
    void whenEveryRackIsNearItsLimitTheNearestGetTheSlots() {
        assertThat(choose(0, 160, node -> node / 40 == 7 ? 390 : 350))
                .hasSizeBetween(200, 250)
                .startsWith("n280", "n281")
                .contains("n4960");
    }

    @Test
    void aSmallFleetNeedsNone() {
        assertThat(choose(0, 5, node -> 390)).isEmpty();
    }
}
