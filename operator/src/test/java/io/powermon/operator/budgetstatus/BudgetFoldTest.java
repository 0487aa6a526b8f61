package io.powermon.operator.budgetstatus;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.budget.BudgetOutcome;
import io.powermon.operator.fleet.Fixtures;
import io.powermon.operator.fleet.Member;
import io.powermon.operator.fleet.Standing;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetFoldTest {
    private final PowerBudget budget =
            Fixtures.parse("{metadata: {generation: 1}, spec: {perLabel: rack, limitWatts: 1000}}", PowerBudget.class);
    private final List<Group> racks =
            IntStream.range(0, 100).mapToObj(i -> rack("r" + i, State.Warning)).toList();
    private final PowerBudgetStatus status = fold(Map.of());

    private static Group rack(String name, State state) {
        return new Group(name, state, 950L, 1000, 50L, null, null, 1, 0, null);
    }

    private PowerBudgetStatus fold(Map<String, List<Member>> members) {
        return BudgetFold.status(budget, new BudgetOutcome(budget, racks, members, 0), Fixtures.NOW);
    }

    @Test
    void theListIsBounded() {
        assertThat(status.groups()).hasSize(50);
        assertThat(status.groupCount()).isEqualTo(100);
    }

    @Test
    void enteringTheListIsNoNewsButRecoveringOutsideItIs() {
        List<Group> later = List.of(rack("r99", State.Warning), rack("r98", State.Within));

        assertThat(BudgetFold.changed(BudgetFold.statesOf(racks), status, later))
                .extracting(Group::name)
                .containsExactly("r98");
        assertThat(BudgetFold.changed(null, status, later))
                .as("after a restart")
                .isEmpty();
    }

    @Test
    void figuresThatAreLeftAsTheyWereSaySo() {
        PowerBudgetStatus withheld = fold(Map.of("r0", List.of(Fixtures.member("n", Standing.UNCONFIRMED, "{}"))));

        assertThat(withheld.conditions().get(0))
                .extracting("type", "status", "reason")
                .containsExactly("Ready", "Unknown", "Confirming");
    }
}
