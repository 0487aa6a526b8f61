package io.powermon.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.PageFleet;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How long the operator takes for each view, with 5,000 nodes that report and that have a week in the ledger. */
@Tag("bench")
class PageBench {
    private static final int NODES = 5000;
    private static final int DAYS = FilledMonth.WEEK_DAYS;
    private static final int RUNS = 9;
    private static final List<String> VIEWS = List.of(
            "/?",
            "/nodes?q=n12",
            "/node?name=n42",
            "/budgets?",
            "/group?budget=racks&name=r2",
            "/history?",
            "/sections/node?name=n42",
            "/sections/workloads?",
            "/sections/workloads?q=simulation-4",
            "/sections/workloads?namespace=ns-7",
            "/sections/workloads?by=label:team",
            "/sections/workloads?by=label:team&idle=reserved&overhead=shared",
            "/sections/workload?namespace=ns-7&kind=StatefulSet&name="
                    + new LabelledFleet(NODES, false).nameOfWorkload(7),
            "/sections/waste?");

    private final Page page = new Page();

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void views(Store.Kind kind) throws Exception {
        LocalDate first = LocalDate.now(ZoneOffset.UTC).minusDays(DAYS);
        var fleet = new PageFleet(NODES, "n%d");
        try (var store = new Store(kind);
                ControlPlane kube =
                        store.install(LabelledFleet.CHART_VALUES, "writesPerSecond=400,page.modelLabel=model");
                var agents = new FakeAgents(kube)) {
            FilledMonth.writeLastWeek(store, first, new LabelledFleet(NODES, false));
            fleet.start(kube, agents);
            Daemon operator = store.startOperator(kube, page, "-Xmx256m");
            Figures.timeUntil(() -> kube.monitor("all").nodes().wholeNode() == fleet.measuredNodes());
            // They report far more often than agents do, and their last reports stay fresh for long enough.
            agents.silenceAll();
            for (String view : VIEWS) {
                double[] millis = new double[RUNS];
                for (int run = 0; run < RUNS; run++) {
                    long start = System.nanoTime();
                    var reply = page.get(view + "&from=" + first + "&through=" + first.plusDays(DAYS - 1));
                    millis[run] = 1000 * Figures.secondsSince(start);
                    assertThat(reply.body()).as(view).containsPattern("\\d (k|M)?Wh?\\b");
                }
                Arrays.sort(millis);
                Figures.record(
                        kind + ": " + view, "median %.0f ms, slowest %.0f ms", millis[RUNS / 2], millis[RUNS - 1]);
            }
            Figures.record(kind + ": operator's peak RSS", "%d MiB", operator.status("VmHWM") / 1024);
        }
    }
}
