package io.powermon.operator.controller.node.model;

import static io.powermon.operator.controller.node.model.Fixtures.monitor;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.powermon.api.PowerBudget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CopiedLabelsTest {
    private static final Map<String, String> NODE = Map.of("rack", "r1", "pool", "gpu", "kernel", "6.12");
    private static final ObjectMeta BY_HAND =
            new ObjectMetaBuilder().addToLabels("owner", "me").build();

    private final CopiedLabels rackAndPool = new CopiedLabels(Set.of("rack", "pool", "zone"), true);
    private final ObjectMeta labelled = rackAndPool.putOn(BY_HAND, NODE);

    private static PowerBudget budget(String spec) {
        return Fixtures.parse("{spec: " + spec + "}", PowerBudget.class);
    }

    @Test
    void theKeysComeFromEverySelectorAndPerLabel() {
        var used = CopiedLabels.usedBy(
                List.of(monitor("m", 1, "{nodeSelector: {a: x}, selector: {matchLabels: {b: x}}}")),
                List.of(budget("{perLabel: c, selector: {matchExpressions: [{key: d, operator: DoesNotExist}]}}")),
                true);

        assertThat(used).isEqualTo(new CopiedLabels(Set.of("a", "b", "c", "d"), true));
    }

    @Test
    void onlyAChangeOfAUsedLabelNeedsAWrite() {
        assertThat(labelled.getLabels()).isEqualTo(Map.of("owner", "me", "rack", "r1", "pool", "gpu"));

        assertThat(rackAndPool.areOn(labelled, Map.of("rack", "r1", "pool", "gpu", "kernel", "7.0")))
                .isTrue();
        assertThat(rackAndPool.areOn(labelled, Map.of("rack", "r2", "pool", "gpu")))
                .isFalse();
        assertThat(rackAndPool.areOn(labelled, Map.of("rack", "r1"))).isFalse();
        assertThat(rackAndPool.areOn(BY_HAND, Map.of("kernel", "6.12"))).isTrue();
    }

    @Test
    void aCopyGoesWithItsUseAndOtherLabelsStay() {
        assertThat(new CopiedLabels(Set.of(), true).putOn(labelled, NODE)).isEqualTo(BY_HAND);
    }

    @Test
    void copiesStayWhileAMonitorOrBudgetIsUnknown() {
        assertThat(List.of(
                        CopiedLabels.usedBy(List.of(), List.of(), false),
                        CopiedLabels.usedBy(List.of(monitor("m", 1, "{nodeSelector: [1]}")), List.of(), true),
                        CopiedLabels.usedBy(List.of(), List.of(budget("{nodeSelector: [1]}")), true)))
                .allMatch(used -> used.areOn(labelled, NODE));
    }
}
