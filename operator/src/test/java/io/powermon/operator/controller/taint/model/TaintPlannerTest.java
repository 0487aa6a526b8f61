package io.powermon.operator.controller.taint.model;

import static io.powermon.operator.controller.budget.model.Hall.steady;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.powermon.api.Api;
import io.powermon.operator.controller.budget.model.BudgetEvents;
import io.powermon.operator.controller.budget.model.Hall;
import io.powermon.operator.controller.node.model.BudgetTaint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real evaluator and planner, on Nodes that refuse a write which rests on an older version, as the API server does. */
class TaintPlannerTest {
    private static final int RACK = 10;
    private static final String BUDGET = "perLabel: rack, limitWatts: 5000, holdSeconds: 5";
    private static final String TAINT = ", taint: {effect: NoSchedule}";

    private final Hall hall = new Hall();
    private final List<TaintPlanner.Change> inFlight = new ArrayList<>();
    private TaintPlanner planner = new TaintPlanner();

    @BeforeEach
    void eightRacks() {
        IntStream.range(0, 8 * RACK).forEach(i -> hall.addServer("r" + i / RACK, steady(200)));
        hall.putBudget("racks", BUDGET + TAINT);
        run(1);
    }

    private void draw(int rack, int watts) {
        hall.servers.subList(rack * RACK, (rack + 1) * RACK).forEach(server -> server.watts = steady(watts));
    }

    private void plan() {
        hall.run(1);
        inFlight.addAll(planner.plan(hall.nodes, hall.evaluations.values(), hall.second * 1_000_000_000));
    }

    private void run(int seconds) {
        for (int i = 0; i < seconds; i++) {
            plan();
            inFlight.forEach(this::write);
            inFlight.clear();
        }
    }

    @SuppressWarnings("ReferenceEquality") // each version is an object of its own
    private void write(TaintPlanner.Change change) {
        Hall.Server server =
                hall.servers.get(Integer.parseInt(change.node().name().substring(1)));
        if (server.node == change.node().resource()) {
            setTaints(server, BudgetTaint.replacedOn(server.node, change.taint()));
        }
    }

    private static void setTaints(Hall.Server server, List<Taint> taints) {
        server.node = new NodeBuilder(server.node)
                .editOrNewSpec()
                .withTaints(taints)
                .endSpec()
                .build();
    }

    private static void relabel(Hall.Server server, String rack) {
        server.node = new NodeBuilder(server.node)
                .editMetadata()
                .addToLabels("rack", rack)
                .endMetadata()
                .build();
    }

    private void restart() {
        hall.restartOperator();
        planner = new TaintPlanner();
    }

    /** How many nodes have each taint. */
    private Map<String, Long> tainted() {
        return hall.servers.stream()
                .map(server -> BudgetTaint.on(server.node))
                .filter(Objects::nonNull)
                .collect(groupingBy(taint -> taint.value() + ":" + taint.effect(), counting()));
    }

    private void runUntilTainted(long nodes) {
        for (int second = 0; tainted().getOrDefault("racks_r0:NoSchedule", 0L) != nodes; second++) {
            assertThat(second).isLessThan(300);
            run(1);
        }
    }

    @Test
    void aRackIsHeldAtOnceAndReleasedATenthAtATimeWhileItStaysBelow() {
        draw(0, 600);
        run(7);
        assertThat(tainted()).containsExactly(entry("racks_r0:NoSchedule", 10L));
        assertThat(hall.conditions("racks"))
                .contains("Tainted True Held: the taint powermon.io/budget:NoSchedule is on the 10 nodes of rack=r0");

        draw(0, 200);
        runUntilTainted(9);
        run(29);
        assertThat(tainted()).containsExactly(entry("racks_r0:NoSchedule", 8L));
        assertThat(hall.conditions("racks"))
                .contains("Tainted True Releasing: the taint is still on 8 nodes of rack=r0");

        draw(0, 501);
        run(3);
        assertThat(tainted()).as("while an alert is pending").containsExactly(entry("racks_r0:NoSchedule", 8L));

        draw(0, 200);
        runUntilTainted(0);
        run(1);
        assertThat(hall.conditions("racks")).contains("Tainted False NothingHeld");
    }

    @Test
    void unknownNeitherAddsNorRemovesItAlsoAfterARestart() {
        draw(0, 600);
        runUntilTainted(10);
        draw(0, 200);
        runUntilTainted(8);
        hall.servers.get(0).reports = false;
        hall.servers.get(RACK).reports = false;
        run(100);
        restart();
        run(100);
        assertThat(tainted()).containsExactly(entry("racks_r0:NoSchedule", 8L));

        relabel(hall.servers.get(9), "r1");
        run(1);
        assertThat(tainted())
                .as("the other Unknown rack never held it")
                .containsExactly(entry("racks_r0:NoSchedule", 7L));

        hall.putBudget("racks", BUDGET + ", taint: {effect: PreferNoSchedule}");
        run(150);
        assertThat(tainted()).containsExactly(entry("racks_r0:PreferNoSchedule", 7L));
    }

    @Test
    void theLimitKeepsTheGroupsThatAreHeldAndSaysWhichItLeavesOut() {
        draw(0, 600);
        draw(1, 600);
        run(10);
        draw(2, 900);
        run(20);
        restart();
        run(20);
        assertThat(tainted()).containsOnlyKeys("racks_r0:NoSchedule", "racks_r1:NoSchedule");
        assertThat(hall.conditions("racks"))
                .contains(
                        "TaintLimited True MaxNodesPercent: maxNodesPercent allows 20 nodes, or one group, so new work is not held back on rack=r2");

        hall.putBudget("racks", BUDGET + ", taint: {effect: NoSchedule, maxNodesPercent: 0}");
        run(200);
        assertThat(tainted().values()).containsExactly(10L);
    }

    @Test
    void aDryRunOnlySaysSoAndReleasesWhatWasHeld() {
        draw(0, 460);
        hall.putBudget("racks", BUDGET + ", taint: {effect: NoSchedule, from: Warning}");
        runUntilTainted(10);
        var events = new BudgetEvents(null);
        assertThat(events.taintChanges(hall.evaluations.get("racks")))
                .extracting("reason")
                .containsExactly("GroupHeld");

        hall.putBudget("racks", BUDGET + ", taint: {from: Warning, dryRun: true}");
        run(200);

        assertThat(tainted()).isEmpty();
        assertThat(hall.conditions("racks"))
                .contains(
                        "Tainted False DryRun: dry run: the 10 nodes of rack=r0 would get the taint powermon.io/budget:PreferNoSchedule");
        assertThat(events.taintChanges(hall.evaluations.get("racks")))
                .extracting("reason")
                .containsExactly("GroupReleased", "GroupWouldBeHeld");
    }

    @Test
    void ofTwoBudgetsTheStrongerCountsAndTheOtherTakesOver() {
        hall.putBudget("all", "limitWatts: 19000, taint: {}");
        draw(0, 600);
        run(10);
        assertThat(tainted()).containsOnly(entry("racks_r0:NoSchedule", 10L), entry("all_all:PreferNoSchedule", 70L));

        hall.budgets.remove("racks");
        run(200);
        assertThat(tainted()).containsOnly(entry("all_all:PreferNoSchedule", 80L));
    }

    @Test
    void aBudgetThatCannotBeReadKeepsItsTaints() {
        draw(0, 600);
        runUntilTainted(10);
        hall.budgets.get("racks").setSpec(null);
        run(100);

        assertThat(tainted()).containsExactly(entry("racks_r0:NoSchedule", 10L));
    }

    @Test
    void everyValueIsLegalAndTellsItsGroupFromOthers() {
        List<String> values = Stream.of("", "a", "g".repeat(63), "g".repeat(62) + "h")
                .flatMap(group -> Stream.of("b", "b".repeat(253)).map(budget -> BudgetTaint.valueOf(budget, group)))
                .toList();

        assertThat(values).doesNotHaveDuplicates().allMatch(value -> value.matches("[a-z][\\w.-]{0,61}[a-z0-9]"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void noSequenceOfEditsFailoversAndForeignWritesLeavesATaintBehindOrErasesAnother(int seed) {
        var random = new Random(seed);
        Map<Hall.Server, List<Taint>> foreign = new HashMap<>();
        long mostTainted = 0;
        for (int step = 0; step < 400; step++) {
            Hall.Server server = hall.servers.get(random.nextInt(hall.servers.size()));
            String budget = random.nextBoolean() ? "racks" : "twin";
            switch (random.nextInt(14)) {
                case 0, 1 -> draw(random.nextInt(8), List.of(200, 200, 460, 700).get(random.nextInt(4)));
                case 2 ->
                    hall.putBudget(
                            budget,
                            BUDGET
                                    + (random.nextInt(5) == 0
                                            ? ""
                                            : ", taint: {effect: %s, from: %s, dryRun: %s, maxNodesPercent: %d}"
                                                    .formatted(
                                                            random.nextBoolean() ? "NoSchedule" : "PreferNoSchedule",
                                                            random.nextBoolean() ? "Over" : "Warning",
                                                            random.nextInt(5) == 0,
                                                            random.nextInt(101))));
                case 3 -> relabel(server, "r" + random.nextInt(9));
                case 4 -> server.reports = random.nextInt(4) > 0;
                case 5 -> restart(); // the last leader's writes stay in flight
                case 6 -> {
                    if (random.nextInt(4) == 0) {
                        hall.budgets.remove(budget);
                        restart();
                    }
                }
                default -> {
                    List<Taint> others = IntStream.range(0, random.nextInt(3))
                            .mapToObj(i -> new Taint(
                                    "NoExecute", "example.com/t" + i, "2026-01-01T00:00:00Z", "v" + random.nextInt(9)))
                            .toList();
                    foreign.put(server, others);
                    setTaints(
                            server,
                            Stream.concat(others.stream(), taintsOn(server, true).stream())
                                    .toList());
                }
            }
            Collections.shuffle(inFlight, random);
            List<TaintPlanner.Change> arriving = inFlight.subList(0, random.nextInt(inFlight.size() + 1));
            arriving.forEach(this::write);
            arriving.clear();
            plan();
            mostTainted = Math.max(
                    mostTainted,
                    tainted().values().stream().mapToLong(Long::longValue).sum());
            for (Hall.Server each : hall.servers) {
                assertThat(taintsOn(each, false)).isEqualTo(foreign.getOrDefault(each, List.of()));
                assertThat(taintsOn(each, true))
                        .hasSizeLessThan(2)
                        .noneMatch(taint -> taint.getEffect().equals("NoExecute"));
            }
        }
        assertThat(mostTainted).isGreaterThan(RACK);

        if (seed % 2 == 0) {
            hall.budgets.clear();
            restart();
        } else {
            hall.servers.forEach(server -> server.reports = true);
            IntStream.range(0, 8).forEach(rack -> draw(rack, 150));
        }
        run(250);
        assertThat(tainted()).isEmpty();
    }

    private static List<Taint> taintsOn(Hall.Server server, boolean own) {
        return server.node.getSpec() == null
                ? List.of()
                : server.node.getSpec().getTaints().stream()
                        .filter(taint -> taint.getKey().equals(Api.BUDGET_TAINT) == own)
                        .toList();
    }
}
