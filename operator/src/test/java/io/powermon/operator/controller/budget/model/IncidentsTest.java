package io.powermon.operator.controller.budget.model;

import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus.Incident;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.operator.controller.node.model.Fixtures;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IncidentsTest {
    private final Hall hall = new Hall();
    private final Hall.Server server = hall.addServer("a", steady(300));

    @BeforeEach
    void oneRackAtRest() {
        server.pod = "web";
        hall.putBudget("racks", "perLabel: rack, limitWatts: 700");
        hall.run(100);
    }

    private void draw(String pod, int watts, int seconds) {
        server.pod = pod;
        server.watts = steady(watts);
        hall.run(seconds);
    }

    private List<Incident> incidents() {
        return hall.budgets.get("racks").getStatus().incidents();
    }

    private static String at(int second) {
        return Fixtures.NOW.plusSeconds(second).toString();
    }

    @Test
    void twoOverloadsAreTwoIncidentsEachWithThePodAtItsOwnPeak() {
        draw("first", 900, 30);
        draw("worst", 1200, 10);
        draw("last", 800, 30);
        draw("web", 300, 200);
        draw("second", 750, 20);

        assertThat(incidents())
                .extracting(
                        Incident::state,
                        Incident::startTime,
                        Incident::peakWatts,
                        Incident::peakTime,
                        incident -> incident.topPods().get(0).name())
                .containsExactly(
                        tuple(State.Over, at(381), 750L, at(381), "second"),
                        tuple(State.Over, at(111), 1200L, at(131), "worst"));
        assertThat(incidents().get(0).endTime()).isNull();
        assertThat(incidents().get(1).endTime())
                .as("once its mean is below 679 W")
                .isBetween(at(181), at(200));
    }

    @Test
    void aWarningThatLastsIsAnIncidentOfItsOwnAndOneThatTurnsOverAtOnceIsNot() {
        draw("job", 650, 20);
        draw("job", 900, 100);
        draw("job", 650, 200);
        draw("job", 900, 20);

        assertThat(incidents()).extracting(Incident::state).containsExactly(State.Over, State.Warning, State.Over);
        assertThat(incidents().get(2).startTime()).isEqualTo(at(111));
    }

    @Test
    void anIncidentGoesOnThroughARestartAndOutlivesAnUninstall() {
        draw("worst", 1200, 30);
        hall.restartOperator();
        draw("later", 800, 30);
        PowerBudget budget = hall.budgets.get("racks");
        budget.setStatus(BudgetStatusBuilder.unconfirmed(budget, "Uninstalled", "", Fixtures.NOW));
        hall.restartOperator();
        draw("web", 300, 100);

        assertThat(incidents()).singleElement().satisfies(incident -> {
            assertThat(incident).extracting("startTime", "peakWatts").containsExactly(at(111), 1200L);
            assertThat(incident.topPods()).extracting(TopPod::name).containsExactly("worst");
            assertThat(incident.endTime()).isNotNull();
        });
    }

    @Test
    void podsAndWorkloadsThatAreKnownLateAreFilledIn() {
        draw(null, 900, 20);
        assertThat(incidents().get(0).topPodsProblem()).contains("1 of 1 nodes", "n0");

        draw("train-x", 900, 1);
        hall.workloads = pod -> "Job/train";
        draw("web", 300, 1);

        assertThat(incidents().get(0).topPods())
                .containsExactly(new TopPod("lab", "train-x", 800, false, "n0", "Job/train"));
        assertThat(incidents().get(0).topPodsProblem()).isNull();
    }

    @Test
    void theStatusKeepsTwentyButNeverLosesTheStartOfOneThatGoesOn() {
        draw("long", 900, 20);
        List<Hall.Server> others = IntStream.range(0, 60)
                .mapToObj(i -> hall.addServer("r" + i, steady(1000)))
                .toList();
        hall.run(5);
        assertThat(incidents())
                .hasSize(20)
                .noneMatch(incident -> incident.group().equals("a"));

        hall.restartOperator();
        others.forEach(other -> other.watts = steady(300));
        hall.run(200);

        assertThat(incidents())
                .hasSize(20)
                .last()
                .extracting("group", "startTime", "endTime", "lowerBound")
                .containsExactly("a", at(111), null, true);
    }

    @Test
    void theStatusNamesThePodAndAnEventOnlySaysWhereToLook() {
        hall.workloads = pod -> "Job/train";
        draw("train-x", 900, 20);

        assertThat(hall.conditions("racks"))
                .contains("900 W of 700 W; largest pods: lab/train-x (Job/train) with 800 W on n0");
        assertThat(BudgetMessages.forEvent(hall.group("racks", "a"), hall.evaluations.get("racks"), "LINK"))
                .isEqualTo(
                        "rack=a: 900 W of 700 W. Who draws it: kubectl get pbud racks -o jsonpath='{.status.groups[?(@.name==\"a\")].topPods}'. Runbook: LINK");
    }

    @Test
    void aSilentNodesPodsAreNotNamedAnyMore() {
        draw("train", 900, 20);
        server.reports = false;
        hall.run(1);

        assertThat(hall.group("racks", "a").topPods()).isEmpty();
        assertThat(hall.group("racks", "a").topPodsProblem()).endsWith("first n0: no agent reports");
    }

    @Test
    void anAlertFromBeforeAnUpgradeGetsThePowerThatItRestsOn() {
        draw("job", 900, 30);
        PowerBudget budget = hall.budgets.get("racks");
        budget.setStatus(budget.getStatus()
                .withIncidents(List.of())
                .withGroups(List.of(hall.group("racks", "a").withAlertTime(null))));
        hall.restartOperator();
        draw("web", 300, 1);

        assertThat(incidents()).singleElement().extracting("state", "peakWatts").containsExactly(State.Over, 900L);
    }

    @Test
    void aLaterPulseOfTheSameHeightIsNotBlamedForThePeak() {
        draw("first", 900, 20);
        draw("web", 600, 10);
        draw("second", 900, 20);

        assertThat(incidents().get(0).topPods()).extracting(TopPod::name).containsExactly("first");
    }

    @Test
    void aPeakThatIsAMeanHasThePodsOfThatTimeAndSaysSo() {
        Hall.Server other = hall.addServer("b", steady(400));
        draw("ended", 900, 100);
        draw("web", 300, 5);
        other.node.getMetadata().getLabels().put("rack", "a");
        hall.run(1);

        assertThat(incidents().get(0).peakWatts()).isGreaterThan(1200);
        assertThat(incidents().get(0).topPods()).extracting(TopPod::name).containsExactly("web");
        assertThat(incidents().get(0).topPodsProblem()).contains("the peak is a mean", "drew 700 W");
    }
}
