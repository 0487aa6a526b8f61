package io.powermon.operator.controller.budget.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.powermon.api.PowerBudget;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** 125 racks of 40 nodes, each with a limit of 16 kW. */
class PriorityReportersTest {
    private final PowerBudget budget = Fixtures.parse(
            "{metadata: {name: b, uid: b}, spec: {perLabel: rack, limitWatts: 16000}}", PowerBudget.class);
    private final Map<Integer, NodeState> templates = new HashMap<>();
    private final BudgetEvaluator evaluator = new BudgetEvaluator(pod -> null);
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
                            Freshness.ReportAge.FRESH,
                            null,
                            null,
                            Fixtures.NOW,
                            Duration.ZERO);
                })
                .toList();
        return reporters
                .choose(
                        evaluator
                                .evaluate(List.of(budget), nodes, Map.of(), Fixtures.NOW, second * 1_000_000_000)
                                .values(),
                        fleetInterval,
                        second * 1_000_000_000)
                .keySet();
    }

    @Test
    void aRiseAtASampleNodeBringsItsWholeRackToTheFrontForAWhile() {
        assertThat(choose(0, 160, node -> 200)).hasSize(625).contains("n400", "n409", "n416", "n425", "n432");

        assertThat(choose(1, 160, node -> node == 400 ? 450 : 200))
                .hasSize(625 + 35)
                .startsWith("n400", "n401");
        assertThat(choose(40, 160, node -> node == 400 ? 450 : 200)).hasSize(625);
    }

    @Test
    void whenEveryRackIsNearItsLimitTheNearestGetTheSlots() {
        assertThat(choose(0, 160, node -> node / 40 == 7 ? 390 : 350))
                .hasSize(625 + 3 * 35)
                .startsWith("n280", "n281")
                .contains("n4960");
    }

    @ParameterizedTest
    @CsvSource({"400, 1", "420, 1", "410, 1", "400, 2", "401, 2"})
    void halfOfAnIdleRackThatRisesPastItsLimitComesBeforeRacksThatAreNearTheirs(int first, int step) {
        IntUnaryOperator before = node -> node / 40 == 10 ? 100 : 350;
        Set<String> sampled = choose(0, 160, before);

        Set<String> chosen = choose(
                1,
                160,
                node -> node >= first
                                && node < first + 20 * step
                                && (node - first) % step == 0
                                && sampled.contains("n" + node)
                        ? 710
                        : before.applyAsInt(node));

        assertThat(chosen).startsWith("n400", "n401");
    }

    @Test
    void aSmallFleetNeedsNone() {
        assertThat(choose(0, 5, node -> 390)).isEmpty();
    }
}
