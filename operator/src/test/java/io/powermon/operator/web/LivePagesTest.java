package io.powermon.operator.web;

import static io.powermon.operator.web.Html.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.operator.controller.node.model.ReadingState;
import io.powermon.operator.web.view.BudgetList;
import io.powermon.operator.web.view.FindingList;
import io.powermon.operator.web.view.Frame;
import io.powermon.operator.web.view.GroupView;
import io.powermon.operator.web.view.LedgerForm;
import io.powermon.operator.web.view.LiveData;
import io.powermon.operator.web.view.LiveSection;
import io.powermon.operator.web.view.LiveView;
import io.powermon.operator.web.view.NodeList;
import io.powermon.operator.web.view.NodeView;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.PodList;
import io.powermon.operator.web.view.Query;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The live views as HTML. Rack a has a whole-node reading, and rack b a partial one and none. */
class LivePagesTest {
    private static final Query NONE = new Query(Map.of());
    private static final LocalDate TODAY = LocalDate.of(2026, 1, 1);

    private final LiveFleet fleet = new LiveFleet();

    @BeforeEach
    void threeNodesInTwoRacks() {
        fleet.put("node1", "a", ReadingState.WHOLE_NODE, """
                state: Measuring, watts: 354, scope: Node, source: dcmi, handles: {device: 0, total: 31, baseline: 30},
                gpuWatts: 120,
                sources: [{name: dcmi, state: Working, watts: 354}, {name: rapl, state: Denied, reason: 'run the agent as root'}],
                gpus: [{id: GPU-1, state: Working, watts: 120}, {id: GPU-2, state: Failing, reason: 'it fell off the bus'}]""");
        fleet.put(
                "node2",
                "b",
                ReadingState.CPU_AND_MEMORY,
                "state: Measuring, watts: 74, scope: CpuAndMemory, source: rapl");
        fleet.put("node3", "b", ReadingState.UNMEASURED, "state: Unmeasured, reason: 'no source works " + MARKUP + "'");
        fleet.addBudget("racks", "{perLabel: rack, limitWatts: 410, holdSeconds: 0}");
    }

    private static Html page(String template, Query query, LiveSection<?> section) {
        var form = LedgerForm.of(template, "section", query, PickedRange.orLastWeek(query, TODAY), TODAY, false);
        return Html.render(
                template,
                Map.of("frame", new Frame("title", true, ""), "query", query, "section", section, "form", form));
    }

    private Html page(String template, Query query, Function<LiveData, ?> view) {
        LiveData data = fleet.data();
        return page(template, query, new LiveSection<>(Optional.of(view.apply(data)), data.time(), "", ""));
    }

    private Html overview() {
        return page("overview", NONE, LiveView::of);
    }

    private Html node(String name) {
        return page("node", NONE, data -> NodeView.of(data, name));
    }

    private Html nodes(String parameter, String value) {
        Query query = NONE.with(parameter, value);
        return page("nodes", query, data -> NodeList.search(data, query));
    }

    private Html budgets() {
        return page("budgets", NONE, data -> BudgetList.of(data, NONE));
    }

    private Html group(String name) {
        Query query = NONE.with("budget", "racks").with("name", name);
        return page("group", query, data -> GroupView.of(data, query, false));
    }

    @Test
    void theOverviewKeepsTheScopesApartAndNamesWhatIsMissing() {
        Html page = overview();

        assertThat(page.card("Power now"))
                .isEqualTo("428 W | 354 W whole nodes, 74 W CPU and memory only; GPUs draw at least 120 W");
        assertThat(page.card("Nodes measured")).isEqualTo("2 of 3 | 1 unmeasured");
        assertThat(page.text("#budgets")).contains("354 W of 410 W", "at least 74 W of 410 W", "Unknown");
        assertThat(page.text("#nodes")).contains("node1", "dcmi");
        assertThat(page.texts(".rack h3")).containsExactly("a 354 W", "b ≥ 74 W");
        assertThat(page.text("#problems")).contains("node3", "no source works " + MARKUP);
        assertThat(page.text("#live > .footnote")).isEqualTo("As of 1 Jan 17:30:00, Asia/Kolkata");
        assertThat(page.text("#energy")).contains("Accounting is off");
    }

    @Test
    void aRackOverItsLimitLeadsTheBudgets() {
        fleet.draw("node4", "c", 500);

        assertThat(overview().card("Budgets")).isEqualTo("Over | 1 of 3 groups");
        assertThat(budgets().text("#budgets tr")).contains("rack=c", "500 W of 410 W", "90 W over");
    }

    @Test
    void aTotalIsNotShownUntilEveryNodeIsConfirmed() {
        fleet.put("node2", "b", ReadingState.UNCONFIRMED, "state: Measuring, watts: 74, scope: Node");

        assertThat(overview().card("Power now")).isEqualTo("Confirming | yet to hear from 1 node");
        assertThat(budgets().text("tr:contains(rack=b)")).contains("confirming; the limit is 410 W");
        assertThat(node("node2").card("Power now")).isEqualTo("Unknown | the operator has yet to hear from it");
    }

    @Test
    void withoutFiguresAPageSaysWhy() {
        var section = new LiveSection<>(Optional.empty(), "", "This replica stands by.", "the disk is full");

        for (String template : List.of("overview", "problems", "nodes", "node", "budgets", "group")) {
            assertThat(page(template, NONE, section).text("#live"))
                    .as(template)
                    .isEqualTo("Accounting has paused: the disk is full This replica stands by.");
        }
    }

    @Test
    void aMistypedBudgetLeavesTheRacks() {
        fleet.addBudget("aisles", "{perLabel: rakc, limitWatts: 900}");
        Html page = overview();

        assertThat(page.text("#budgets")).contains("no group counts 3 nodes without the label rakc");
        assertThat(page.card("Budgets")).endsWith("1 of 2 groups");
        assertThat(page.text("#nodes h2"))
                .isEqualTo("Nodes by rack each sum is of the nodes alone, without PDUs or overhead");
    }

    @Test
    void aNodeShowsItsSourcesGpusAndHandles() {
        Html page = node("node1");

        assertThat(page.texts("#sources tr"))
                .containsExactly("dcmi Working 354 W", "rapl Denied run the agent as root");
        assertThat(page.texts("#gpus tr")).containsExactly("GPU-1 Working 120 W", "GPU-2 Failing it fell off the bus");
        assertThat(page.card("GPUs")).isEqualTo("≥ 120 W | 1 of 2 measured");
        assertThat(page.card("Device handles")).startsWith("0 | 31 handles in all, from a baseline of 30");
        assertThat(page.links("#budgets")).containsExactly("group?budget=racks&name=a");
    }

    @Test
    void aNodeShowsThePresentBaselineWhereEnergyIsAccounted() {
        fleet.put(
                "node1",
                "a",
                ReadingState.WHOLE_NODE,
                "state: Measuring, watts: 354, scope: Node, source: dcmi, idleBaseline: {watts: 180}");
        assertThat(node("node1").text("main")).doesNotContain("Idle baseline");

        fleet.turnOnAccounting("node1");
        fleet.turnOnAccounting("node2");

        assertThat(node("node1").card("Idle baseline")).isEqualTo("180 W | now, without GPUs");
        assertThat(node("node2").card("Idle baseline")).startsWith("None | none is learned or set");
    }

    @Test
    void aStaleNodeShowsNoOldWatts() {
        fleet.put(
                "node1",
                "a",
                ReadingState.STALE,
                "state: Measuring, watts: 354, scope: Node, sources: [{name: dcmi, state: Working, watts: 354}]");

        assertThat(node("node1").card("Power now")).isEqualTo("Unknown | it is stale");
        assertThat(List.of(node("node1"), overview(), nodes("q", ""), group("a")))
                .noneMatch(page -> page.text("main").contains("354"));
    }

    @Test
    void whatHasGoneIsSaidToHaveGone() {
        assertThat(node("node9").text("#live")).contains("no node of this name");
        assertThat(group(MARKUP).text("main")).contains(MARKUP, "There is no such group now");
    }

    @Test
    void nodesAreFoundByProblemSourceAndRack() {
        assertThat(nodes("q", "NODE3").texts("#node-list tbody tr"))
                .singleElement()
                .asString()
                .contains("node3", MARKUP);
        assertThat(nodes("q", "UNMEAS").texts("tbody th"))
                .as("a GPU, and a node")
                .containsExactly("node1", "node3");
        assertThat(nodes("q", "rapl").texts("tbody th")).containsExactly("node2");
        assertThat(nodes("rack", "b").texts("tbody th")).containsExactly("node2", "node3");
        assertThat(nodes("q", "\">" + MARKUP).text("#live")).contains("No node matches");
    }

    @Test
    void theOverviewListsSixFindingsAndLinksToAll() {
        List.of("a", "b", "c")
                .forEach(cause -> fleet.put(
                        "lost-" + cause, "a", ReadingState.UNMEASURED, "state: Unmeasured, reason: " + cause));

        assertThat(overview().card("Findings")).isEqualTo("7 | each cause is below");
        assertThat(overview().all("#problems tr")).hasSize(6);
        assertThat(overview().links("#problems .more")).containsExactly("problems");
        assertThat(page("problems", NONE, FindingList::all).texts("#problems tr"))
                .hasSize(7)
                .last()
                .asString()
                .startsWith("2 groups racks/a, racks/b MissingReadings");
    }

    @Test
    void fourHundredNodesWithOneCauseAreOneRowThatLinksToThemAll() {
        IntStream.range(100, 500)
                .forEach(n -> fleet.put(
                        "n" + n,
                        "b",
                        ReadingState.UNMEASURED,
                        "state: Unmeasured, reason: 'it read %d W; reset it'".formatted(n)));
        Html page = page("problems", NONE, FindingList::all);

        assertThat(page.texts("#problems h3"))
                .containsExactly(
                        "Nodes without a whole-node reading",
                        "Nodes with doubtful or incomplete figures",
                        "Budgets that cannot be judged");
        assertThat(page.texts("#problems tr"))
                .hasSize(5)
                .startsWith("400 nodes n100, n101, n102 and 397 more Unmeasured n100: it read 100 W; reset it");
        assertThat(page.links("#problems small")).startsWith("node?name=n100");
        Html all = nodes("finding", page.links("#problems").get(0).replace("nodes?finding=", ""));
        assertThat(all.text(".pager")).contains("1 to 50 of 400");
    }

    @Test
    void aWholeFleetHasNoFindings() {
        List.of("node1", "node2", "node3").forEach(name -> fleet.draw(name, name, 300));

        assertThat(overview().card("Findings")).isEqualTo("0 | none known");
        assertThat(page("problems", NONE, FindingList::all).text("#problems")).isEqualTo("Findings There are none.");
    }

    @Test
    void aGroupNamesTheNodesThatItLacks() {
        assertThat(budgets().text("tr:contains(rack=a)")).contains("56 W left");
        assertThat(budgets().text("tr:contains(rack=b)"))
                .contains("node2 and 1 more have no reliable whole-node reading");
        assertThat(group("b").text("#node-list")).contains("node2", "CPU and memory only", "node3");
    }

    @Test
    void aGroupListsItsUnreliableNodesFirstAndThenTheLargest() {
        fleet.draw("node4", "a", 400);
        fleet.put("node5", "a", ReadingState.UNMEASURED, "state: Unmeasured, reason: 'reset it if this lasts'");

        assertThat(budgets().text("tr:contains(rack=a)")).contains("node5 has no reliable whole-node reading");
        assertThat(group("a").texts("#node-list tbody th")).containsExactly("node5", "node4", "node1");
        assertThat(group("a").text("#node-list tbody tr")).contains("reset it if this lasts");
        assertThat(group("a").card("Highest peak")).isEqualTo("754 W | on 1 Jan 2026 17:30");
    }

    @Test
    void manyNodesMakeADenseMapAndPages() {
        IntStream.range(0, 77).forEach(n -> fleet.draw("n%02d".formatted(n), n < 40 ? "r10" : "r2", 300 + n));
        Html page = overview();

        assertThat(page.all(".dense a[title]")).hasSize(80);
        assertThat(page.texts(".rack h3 a")).containsExactly("a", "b", "r2", "r10");
        assertThat(page.all(".dense a[title]:not([tabindex])"))
                .as("one stop of Tab in each rack")
                .hasSize(4);
        assertThat(page.all("a[href$=n00].w0, a[href$=n76].w5, a[href$=node2].c3, a[href$=node3].none"))
                .as("shades, on a scale for each scope")
                .hasSize(4);
        assertThat(nodes("page", "1").links(".pager")).containsExactly("nodes?page=2");
        assertThat(nodes("page", "2").texts("tbody th"))
                .hasSize(30)
                .startsWith("n50")
                .endsWith("node3");
    }

    private void runTraining() {
        fleet.workloads = pod -> pod.name().startsWith("train") ? "Job/train" : null;
        fleet.put("node4", "c", ReadingState.WHOLE_NODE, """
                state: Measuring, watts: 600, scope: Node, gpus: [{id: GPU-1, state: Working, watts: 400, limitWatts: 450, throttledSeconds: 600, holders: 2, holder: vision/train-0}],
                topPods: [{namespace: vision, name: train-0, watts: 420}, {namespace: web, name: '%s', watts: 90}]""".formatted(MARKUP));
        fleet.put(
                "node5",
                "c",
                ReadingState.WHOLE_NODE,
                "state: Measuring, watts: 500, scope: Node, topPods: [{namespace: vision, name: train-1, watts: 410}]");
    }

    @Test
    void aNodeListsItsPodsAndHoldersAndAGroupItsWorkloadsAndIncidents() {
        runTraining();

        assertThat(node("node4").texts("#pods tr"))
                .containsExactly("vision/train-0 Job/train 420 W", "web/" + MARKUP + " 90 W");
        assertThat(node("node4").text("#gpus"))
                .contains(
                        "400 W limit 450 W; throttled by power for 10 minutes since its driver started; held by vision/train-0 and 1 more");
        assertThat(node("node1").text("#gpus")).contains("120 W").doesNotContain("limit", "throttled");
        assertThat(node("node1").text("#pods")).contains("None is known: it reports none until it is in a budget");
        assertThat(group("c").texts("#workloads tr"))
                .containsExactly(
                        "Job/train in vision 2 pods on 2 nodes 830 W", "Pod/" + MARKUP + " in web on node4 90 W");
        assertThat(group("c").text("#incidents tbody"))
                .contains(
                        "and still going on",
                        "Over",
                        "1,100 W of 410 W",
                        "vision/train-0 420 W of Job/train, on node4");
    }

    @Test
    void aTenantSeesItsOwnPodsAndNoNode() {
        runTraining();
        Query query = NONE.with("namespace", "vision");

        Html own = page("pods", query, data -> PodList.of(data, query, false));

        assertThat(own.texts("#pods tbody tr"))
                .containsExactly("vision/train-0 Job/train 420 W 0 s", "vision/train-1 Job/train 410 W 0 s");
        assertThat(own.text("#live"))
                .contains("A pod that is not listed draws less", "Some nodes do not report")
                .doesNotContain("node1", "node4", "web");
    }

    @Test
    void aRackThatIsOverDuringItsHoldLooksSoAndLeadsAnUnknownOne() {
        fleet.removeBudgets();
        fleet.addBudget("held", "{perLabel: rack, limitWatts: 429}");
        fleet.data();
        fleet.draw("node1", "a", 500);

        assertThat(budgets().texts("#budgets tr:contains(held)").get(0))
                .contains("rack=a", "71 W over", "Within", "Over pending");
        assertThat(budgets().all("#budgets tr:contains(held rack=a) svg").attr("class"))
                .isEqualTo("Over");
        assertThat(overview().card("Budgets")).isEqualTo("Over pending | 1 of 2 groups");
    }

    @Test
    void anAlertThatIsKeptSaysWhy() {
        fleet.draw("node2", "b", 500);
        fleet.data();
        fleet.draw("node2", "b", 52);

        assertThat(budgets().text("tr:contains(rack=b)"))
                .contains("at least 52 W", "the alert is from an earlier 500 W, and stays until all have a reading");
    }

    @Test
    void aNodeWithOnlyRaplHasARemedyAndABudgetItsConditions() {
        fleet.addBudget("typo", "{perLabel: rack, limitWatts: 900, overrides: [{group: A, limitWatts: 1}]}");

        assertThat(overview().text("#problems tr:contains(node2)"))
                .contains("CpuAndMemoryOnly", "powermon.io/assumed-watts");
        assertThat(overview().text("#budgets"))
                .contains("Budget typo: the override for A has no effect", "did you mean a?");
    }

    @Test
    void aSearchForARackFindsOnlyThatAndOneForAProblemsWordsFindsItsNodes() {
        assertThat(nodes("q", "a").texts("#node-list tbody th")).containsExactly("node1");
        assertThat(nodes("q", "No Source").texts("#node-list tbody th")).containsExactly("node3");
    }
}
