package io.powermon.e2e;

import static io.powermon.e2e.rig.FakeAgents.measuring;
import static io.powermon.e2e.rig.Waiting.eventually;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.powermon.api.Api;
import io.powermon.api.NodePower;
import io.powermon.api.NodePowerStatus;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerMonitor;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Kube;
import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Budgets through edits, restarts and the loss of every agent, with more groups than a status lists. */
@Tag("api")
@Order(5)
class BudgetIT {
    private static final int NODES = Project.length(150, 55);
    private static final int WRITES_PER_SECOND = 50;

    @AutoClose
    static ControlPlane kube;

    @AutoClose
    static FakeAgents agents;

    static Daemon operator;

    @BeforeAll
    static void giveEachNodeARack() {
        kube = ControlPlane.withChart("writesPerSecond=" + WRITES_PER_SECOND);
        agents = new FakeAgents(kube);
        operator = kube.startOperator("operator");
        names().forEach(name -> kube.addNode(name, Map.of("rack", name)));
        applyForEachRack("PowerMonitor", "reportIntervalSeconds: 5");
    }

    private static Stream<String> names() {
        return IntStream.range(0, NODES).mapToObj(i -> "r" + i);
    }

    private static void applyForEachRack(String kind, String fields) {
        kube.apply(names().map(
                        name -> Kube.resource(kind, name, "{nodeSelector: {rack: %s}, %s}".formatted(name, fields)))
                .collect(joining("\n---\n")));
    }

    private static void draw(int watts) {
        names().forEach(name -> agents.report(name, measuring(watts, Scope.Node)));
    }

    private static void drawAndAwait(int watts) {
        draw(watts);
        eventually(() -> assertThat(operator.metrics().sum("powermon_monitor_power_watts"))
                .isEqualTo(watts * NODES));
    }

    private static <T extends HasMetadata> long count(Class<T> kind, Predicate<T> test) {
        return kube.client.resources(kind).list().getItems().stream()
                .filter(test)
                .count();
    }

    private static double groupsThatAre(State state) throws IOException {
        return operator.metrics().sum("powermon_budget_state", "racks", state.name());
    }

    @AfterEach
    void removeTheBudgets() {
        kube.client.resources(PowerBudget.class).delete();
    }

    @Test
    void everyAlertAndPeakOutlivesAnEditAndARestart() throws IOException {
        drawAndAwait(990);
        kube.applyBudget(
                "racks",
                "{perLabel: rack, limitWatts: 500, holdSeconds: 3600, overrides: [{group: R0, limitWatts: 9000}]}");
        eventually(() -> assertThat(kube.budget("racks").state()).isEqualTo(State.Over));

        kube.patch(PowerBudget.class, "racks", "{spec: {warningPercent: 95}}");
        eventually(() -> assertThat(kube.budget("racks").observedGeneration()).isEqualTo(2));
        assertThat(kube.budget("racks").state()).isEqualTo(State.Over);

        operator.kill();
        draw(100);
        kube.patch(PowerBudget.class, "racks", "{spec: {limitWatts: 600}}");
        operator.start();
        eventually(() -> assertThat(operator.metrics().sum("powermon_budget_power_watts"))
                .isEqualTo(100 * NODES));

        assertThat(groupsThatAre(State.Over)).isEqualTo(NODES);
        eventually(() -> assertThat(kube.kubectl("get pbud racks -o wide"))
                .contains("100 W of 600 W, Within pending until", "did you mean r0?"));
        assertThat(kube.budget("racks").groups()).extracting("peakWatts").containsOnly(990L);
        assertThat(kube.budget("racks").unlistedGroups())
                .extracting("peakWatts")
                .hasSize(NODES - 50)
                .containsOnly(990L);
        assertThat(kube.budget("racks").groups())
                .extracting("recentPeaks.dayWatts", "recentPeaks.weekWatts")
                .containsOnly(tuple(990L, 990L));
        assertThat(kube.budget("racks").unlistedGroups())
                .allMatch(group -> group.retainedPeaks().stream().anyMatch(peak -> peak.watts() == 990));
        assertThat(kube.events("BudgetWithin")).noneMatch(message -> message.startsWith("rack="));
        assertThat(kube.events("UnmatchedOverride")).hasSize(1);
    }

    @Test
    void aNodeThatIsOffForRepairKeepsItsRacksAlertOnlyUntilItsWattsAreAssumed() throws IOException {
        drawAndAwait(400);
        kube.kubectl("label node r0 row=a");
        kube.applyBudget(
                "repair",
                "{selector: {matchLabels: {row: a}}, perLabel: row, limitWatts: 500, holdSeconds: 0, overheadWatts: 50, overrides: [{group: a, overheadWatts: 150}]}");
        eventually(() ->
                assertThat(kube.budget("repair")).extracting("state", "watts").containsExactly(State.Over, 550L));

        agents.report("r0", "state: Unmeasured, reason: none");
        kube.kubectl("annotate node r0 powermon.io/assumed-watts=20W");
        eventually(() -> assertThat(kube.kubectl("get pbud repair -o wide"))
                .contains(
                        "Over", "at least 150 W of 500 W", "ignored on node r0, since \"20W\" is not a whole number"));

        kube.kubectl("annotate --overwrite node r0 powermon.io/assumed-watts=20");
        eventually(() -> assertThat(kube.budget("repair"))
                .extracting("state", "watts", "assumedWatts")
                .containsExactly(State.Within, 170L, 20L));
        assertThat(operator.metrics().sum("powermon_budget_assumed_watts")).isEqualTo(20);

        agents.report("r0", measuring(200, Scope.Node));
        eventually(() -> assertThat(kube.budget("repair"))
                .extracting("watts", "assumedWatts")
                .containsExactly(350L, null));
        kube.kubectl("annotate node r0 powermon.io/assumed-watts-");
    }

    @Test
    void anOverrideMustSetSomethingAndNoOverheadIsNegative() {
        assertThatThrownBy(() -> kube.applyBudget("bad", "{perLabel: rack, limitWatts: 1, overrides: [{group: a}]}"))
                .hasMessageContaining("an override needs limitWatts or overheadWatts");
        assertThatThrownBy(() -> kube.applyBudget("bad", "{limitWatts: 1, overheadWatts: -1}"))
                .hasMessageContaining("spec.overheadWatts");
    }

    @Test
    void whenEveryAgentStopsEachObjectSaysSoWithinTheWriteBudget() {
        drawAndAwait(300);
        applyForEachRack("PowerBudget", "limitWatts: 500");
        eventually(() -> {
            assertThat(count(PowerBudget.class, budget -> budget.getStatus().state() == State.Within))
                    .isEqualTo(NODES);
            assertThat(count(PowerMonitor.class, monitor -> monitor.getStatus().watts() != null))
                    .isEqualTo(NODES);
        });
        kube.client.v1().events().inNamespace("default").delete();

        agents.silenceAll();
        eventually(() -> {
            assertThat(count(NodePower.class, power -> power.getStatus().state() == NodePowerStatus.State.Stale))
                    .isEqualTo(NODES);
            assertThat(kube.events("BudgetUnknown")).hasSize(NODES);
            assertThat(count(PowerMonitor.class, monitor -> monitor.getStatus().watts() == null))
                    .isEqualTo(NODES);
        });

        Stream<String> statusTimes = Stream.of(PowerMonitor.class, PowerBudget.class, NodePower.class)
                .flatMap(kind -> kube.client.resources(kind).list().getItems().stream())
                .map(object -> object.getMetadata().getManagedFields().stream()
                        .map(fields -> fields.getTime())
                        .max(String::compareTo)
                        .orElseThrow());
        Stream<String> eventTimes = kube.client.v1().events().inNamespace("default").list().getItems().stream()
                .map(event -> event.getMetadata().getCreationTimestamp());
        assertThat(Stream.concat(statusTimes, eventTimes)
                        .collect(Collectors.groupingBy(second -> second, Collectors.counting()))
                        .values())
                .as("writes in each second, by the API server's clock")
                .allMatch(writes -> writes <= 1.3 * WRITES_PER_SECOND);
    }

    private static Map<String, List<String>> taintKeys() {
        return kube.client.nodes().list().getItems().stream()
                .collect(toMap(
                        node -> node.getMetadata().getName(),
                        node -> node.getSpec().getTaints().stream()
                                .map(Taint::getKey)
                                .toList()));
    }

    private static void awaitTaintedNodes(int count) {
        eventually(() -> assertThat(taintKeys().values())
                .filteredOn(keys -> keys.contains(Api.BUDGET_TAINT))
                .hasSize(count));
    }

    @Test
    void taintsComeAndGoBesideAnotherWriterAndNoneOutlivesItsBudget() throws Exception {
        drawAndAwait(990);
        Map<String, List<String>> expected = new HashMap<>();
        taintKeys().forEach((node, keys) -> expected.put(node, new ArrayList<>(keys)));
        var done = new AtomicBoolean();
        var otherOwner = new FutureTask<>(() -> {
            var random = new Random(1);
            for (int write = 0; write < 5000 && !done.get(); write++) {
                String node = "r" + random.nextInt(8);
                String key = "example.com/t" + write;
                kube.client
                        .nodes()
                        .withName(node)
                        .patch(
                                PatchContext.of(PatchType.JSON),
                                "[{\"op\": \"add\", \"path\": \"/spec/taints/-\", \"value\": {\"key\": \"%s\", \"effect\": \"NoSchedule\"}}]"
                                        .formatted(key));
                expected.get(node).add(key);
                Thread.sleep(100);
            }
            return null;
        });
        new Thread(otherOwner).start();
        String spec =
                "{perLabel: rack, limitWatts: 500, taint: {effect: NoSchedule, maxNodesPercent: 100, dryRun: %s}}";
        try {
            for (boolean dryRun : List.of(false, true, false)) {
                kube.applyBudget("held", spec.formatted(dryRun));
                awaitTaintedNodes(dryRun ? 0 : NODES);
            }
        } finally {
            done.set(true);
        }
        otherOwner.get();

        operator.kill();
        kube.kubectl("delete pbud held");
        operator.start();
        awaitTaintedNodes(0);
        assertThat(taintKeys()).isEqualTo(expected);
    }
}
