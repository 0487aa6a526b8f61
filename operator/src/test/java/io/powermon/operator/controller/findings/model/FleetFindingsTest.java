package io.powermon.operator.controller.findings.model;

import static io.powermon.operator.controller.node.model.Fixtures.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerMonitor;
import io.powermon.operator.controller.budget.model.BudgetEvaluator;
import io.powermon.operator.controller.budget.model.BudgetStatusBuilder;
import io.powermon.operator.controller.monitor.model.LedgerHealth;
import io.powermon.operator.controller.monitor.model.MonitorStatusBuilder;
import io.powermon.operator.controller.monitor.model.NodeFindings;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** As the install check finds them: it has the operator's statuses, but not the ledger's problems of nodes. */
class FleetFindingsTest {
    private static final String WHOLE = "state: Measuring, watts: 300, scope: Node, source: dcmi";

    private final List<NodeState> nodes = new ArrayList<>();
    private final List<PowerBudget> budgets = new ArrayList<>();
    private LedgerHealth ledger = new LedgerHealth(LedgerHealth.Reason.Recording, "recording");
    private Map<String, String> ledgerProblems = Map.of();
    private Instant now = NOW;

    private void add(String name, ReadingState state, String fields) {
        nodes.add(Fixtures.nodeState(name, state, "{" + fields + "}", Map.of("rack", "of-" + name)));
    }

    private void addUnmeasured(String name, String reason) {
        add(name, ReadingState.UNMEASURED, "state: Unmeasured, reason: '" + reason + "'");
    }

    private void addBudget(String name, String spec) {
        budgets.add(Fixtures.parse(
                "{metadata: {name: %1$s, uid: %1$s, generation: 1}, spec: %2$s}".formatted(name, spec),
                PowerBudget.class));
    }

    private List<String> findings() {
        PowerMonitor monitor = Fixtures.monitor("all", 1, "{}");
        var ofOperator = NodeFindings.of(nodes, Map.of(), ledgerProblems, Optional.empty());
        monitor.setStatus(new MonitorStatusBuilder(monitor, nodes, ofOperator, Optional.empty(), ledger)
                .status(1, Optional.empty(), NOW));
        new BudgetEvaluator(pod -> null)
                .evaluate(budgets, nodes, Map.of(), NOW, 0)
                .values()
                .forEach(each -> each.budget().setStatus(BudgetStatusBuilder.status(each.budget(), each, NOW)));
        var ofCheck = NodeFindings.of(nodes, Map.of(), Map.of(), Optional.empty());
        return new FleetFindings(nodes, List.of(monitor), budgets, any -> ofCheck, now)
                .byCause().stream()
                        .map(found -> "%s %s, %s: %s"
                                .formatted(found.topic(), found.reason(), found.count(), found.message()))
                        .toList();
    }

    @Test
    void aRackOverItsLimitIsNoFindingButAnOldStatusIs() {
        add("n1", ReadingState.WHOLE_NODE, WHOLE);
        addBudget("racks", "{perLabel: rack, limitWatts: 100, holdSeconds: 0}");
        assertThat(findings()).isEmpty();

        now = NOW.plusSeconds(181);
        assertThat(findings())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("AGENTS StatusOld, 1 monitor"),
                        second -> assertThat(second).startsWith("BUDGETS StatusOld, 1 budget"));
    }

    @Test
    void aGroupWhoseLowerBoundIsOverHasBeenJudged() {
        add("n1", ReadingState.WHOLE_NODE, WHOLE);
        addUnmeasured("n2", "load ipmi_devintf");
        addBudget("tight", "{limitWatts: 100, holdSeconds: 0}");
        addBudget("wide", "{limitWatts: 1000, holdSeconds: 0}");

        assertThat(findings()).last().asString().startsWith("BUDGETS MissingReadings, 1 group:");
    }

    @Test
    void aPodThatWaitsForADeadKubeletIsNotCalledStarting() {
        nodes.add(Fixtures.with(
                Fixtures.nodeState("n1", ReadingState.PENDING, "{}"),
                Fixtures.parse(
                        "{metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}", Node.class),
                Fixtures.pod("{}")));

        assertThat(findings()).first().asString().contains("NodeNotReady, 1 node", "mend its kubelet");
        assertThat(findings()).noneMatch(finding -> finding.contains("is starting"));
    }

    @Test
    void messagesThatDifferInFiguresAndNamesAreOneCause() {
        IntStream.range(0, 398)
                .forEach(n -> addUnmeasured(
                        "n" + n,
                        "n%1$d: 0000:%1$x:00.0 of /dev/ipmi%1$d read %1$d.5 W for team/job; reset it".formatted(n)));
        addUnmeasured("alpha", "alpha: 0000:af:00.0 of /dev/ipmi read 7 W for web/portal; reset it");
        addUnmeasured("beta.example.org", "beta.example.org: 0 of 1, 2, 3 read 4 W for a/b; reset it");
        addUnmeasured("other", "load ipmi_devintf");

        assertThat(findings())
                .containsExactly(
                        "READINGS Unmeasured, 400 nodes: alpha: alpha: 0000:af:00.0 of /dev/ipmi read 7 W for web/portal; reset it",
                        "READINGS Unmeasured, 1 node: load ipmi_devintf");
    }

    @Test
    void longMessagesAreOneCauseWhereverTheyAreCut() {
        List.of(1, 1000).forEach(watts -> addUnmeasured("n" + watts, watts + " W" + " is not believed".repeat(50)));

        assertThat(findings()).singleElement().asString().startsWith("READINGS Unmeasured, 2 nodes");
    }

    @Test
    void aReasonHasAtMostFiveFindings() {
        IntStream.range(1, 40).forEach(n -> addUnmeasured("n" + n, "x".repeat(n)));

        assertThat(findings())
                .hasSize(5)
                .startsWith("READINGS Unmeasured, 35 nodes: 35 other causes, such as n10: xxxxxxxxxx");
    }

    @Test
    void podsThatCannotStartAreOneFindingThoughThreeConditionsSaySo() {
        for (String name : List.of("bcdfg", "x2k8q")) {
            Pod pod = Fixtures.pod(
                    "{containerStatuses: [{name: agent, state: {waiting: {reason: ErrImagePull, message: gone}}}]}");
            pod.getMetadata().setName("powermon-agent-all-" + name);
            NodeState node = Fixtures.nodeState("on-" + name, ReadingState.PENDING, "{}");
            nodes.add(Fixtures.with(node, node.resource(), pod));
        }

        assertThat(findings()).singleElement().asString().startsWith("READINGS ImagePullFailed, 2 nodes");
    }

    @Test
    void aNodeIsInOneFindingForEachOfItsProblems() {
        add("n1", ReadingState.CPU_AND_MEMORY, """
                state: Measuring, watts: 70, scope: CpuAndMemory, reason: 'CPU and memory only; load ipmi_devintf',
                sources: [{name: rapl, flags: [Frozen]}], agent: {accountingProblem: 'the spool is full'}""");

        assertThat(findings())
                .satisfiesExactly(
                        first -> assertThat(first)
                                .startsWith("READINGS CpuAndMemoryOnly")
                                .contains("ipmi_devintf"),
                        second -> assertThat(second).endsWith("DOUBTS DoubtfulReading, 1 node: rapl is flagged Frozen"),
                        third ->
                                assertThat(third).isEqualTo("ACCOUNTING AccountingFailing, 1 node: the spool is full"));
    }

    @Test
    void whatOnlyTheLedgerKnowsComesFromTheConditions() {
        add("n1", ReadingState.WHOLE_NODE, WHOLE + ", agent: {accountingProblem: 'the spool is full'}");
        add("n2", ReadingState.WHOLE_NODE, WHOLE);
        ledgerProblems = Map.of("n2", "its clock is wrong");
        ledger = new LedgerHealth(
                LedgerHealth.Reason.Recording,
                "recording",
                List.of(new LedgerHealth.Gap("Restored", "a day is lost")),
                List.of(new LedgerHealth.Gap("Waiting", "an hour has no price")));

        assertThat(findings())
                .containsExactlyInAnyOrder(
                        "ACCOUNTING AccountingFailing, 1 node: the spool is full",
                        "ACCOUNTING AccountingFailing, 1 monitor: n2 (and 1 more): its clock is wrong",
                        "ACCOUNTING Restored, 1 monitor: a day is lost",
                        "ACCOUNTING Waiting, 1 monitor: an hour has no price");
    }

    @Test
    void everyGroupThatCannotBeJudgedIsCountedAndEveryBudgetThatMissesNodes() {
        IntStream.range(0, 60).forEach(n -> addUnmeasured("n" + n, "no source works"));
        add("well", ReadingState.WHOLE_NODE, WHOLE);
        nodes.add(Fixtures.nodeState("unlabelled", ReadingState.WHOLE_NODE, "{" + WHOLE + "}"));
        addBudget("racks", "{perLabel: rack, limitWatts: 900}");
        addBudget("typo", "{perLabel: rakc, limitWatts: 900}");

        assertThat(findings())
                .filteredOn(finding -> finding.startsWith("BUDGETS"))
                .satisfiesExactly(
                        first -> assertThat(first).contains("MissingReadings, 60 groups", "assumed-watts"),
                        second -> assertThat(second).contains("UnlabelledNodes, 1 budget: 1 selected"),
                        third -> assertThat(third).contains("NoNodes, 1 budget: no selected node has the label rakc"));
    }
}
