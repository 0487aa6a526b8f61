package io.powermon.operator.controller.node.model;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetIntervalTest {
    @ParameterizedTest
    @CsvSource({"3, 1, 1", "500, 1, 20", "5000, 1, 160", "651, 20, 40", "649, 40, 40", "500, 40, 20", "3, 160, 1"})
    void theIntervalMovesInStepsWithHysteresis(int nodes, int current, int expected) {
        assertThat(FleetInterval.seconds(nodes, 50, current)).isEqualTo(expected);
    }

    @Property(seed = "5")
    void reportsLeaveAThirdOfTheBudget(
            @ForAll @IntRange(max = 5000) int nodes,
            @ForAll @IntRange(min = 5, max = 1000) int budget,
            @ForAll @IntRange(min = 1, max = 640) int current) {
        assertThat((double) nodes / FleetInterval.seconds(nodes, budget, current))
                .isLessThan(0.66 * budget);
    }
}
