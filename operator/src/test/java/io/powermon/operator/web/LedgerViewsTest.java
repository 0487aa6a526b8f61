package io.powermon.operator.web;

import static io.powermon.operator.web.Html.MARKUP;
import static io.powermon.operator.web.LiveFleet.ZONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.IncidentBuilder;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.ledger.db.Database;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.Summary;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.testing.LedgerRig;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.Seen;
import io.powermon.operator.accounting.JobRun;
import io.powermon.operator.web.view.BarChart;
import io.powermon.operator.web.view.EnergyView;
import io.powermon.operator.web.view.GroupHistoryView;
import io.powermon.operator.web.view.HistoryView;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.Query;
import io.powermon.operator.web.view.WasteView;
import io.powermon.operator.web.view.WorkloadList;
import io.powermon.operator.web.view.WorkloadView;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The views of the ledger as HTML, on SQLite. Five nodes have run for 72 hours, and a kWh costs 0.25. */
class LedgerViewsTest {
    private static final Instant START = Instant.parse("2026-01-05T00:00:00+05:30");
    private static final int QUARTERS = 3 * 96;
    private static final int SHORT_JOBS = 60;
    private static final PickedRange NO_ENERGY = new PickedRange("2020-01-01", "2020-01-05");

    /** Each runs one workload. Until {@code learnedAt}, a quarter's number, all of its energy is stored as active. */
    private record Node(String name, String workload, String team, long active, long resting, int learnedAt) {}

    private static final List<Node> NODES = List.of(
            new Node("busy", "climate/MPIJob/ocean-model", "earth", 220, 180, 0),
            new Node("idle", "genomics/Job/align-batch-7", "life", 2, 180, QUARTERS / 2),
            new Node("hot", "maps/CronJob/regrid", "earth", 50, 300, QUARTERS / 2),
            new Node("builds", "web/Deployment/" + MARKUP, "life", 70, 180, 0),
            new Node("gpu", "vision/PyTorchJob/segmenter", "life", 120, 180, 0));

    @AutoClose
    static LedgerRig ledger;

    @AutoClose
    LedgerSnapshot snapshot;

    private PickedRange range = new PickedRange("2026-01-05", "2026-01-07");

    @BeforeAll
    static void fill(@TempDir Path folder) {
        ledger = new LedgerRig(Database.sqlite(folder), ZONE, START);
        ledger.labels = new StoredLabels(List.of("team"), List.of(), 1000);
        ledger.members(START, NODES.stream().map(Node::name).toArray(String[]::new));
        for (Node node : NODES) {
            String[] names = node.workload.split("/", 3);
            var owner = new Ownership(
                    names[0] + ".p", names[0], "p", new Ownership.Controller(node.name, names[1], names[2]));
            ledger.change(sql -> Owners.note(sql, List.of(owner), START));
            ledger.observe(Seen.namespace(names[0], Map.of("team", node.team), START));
        }
        ledger.now = START.plusSeconds(900L * QUARTERS);
        for (Node node : NODES) {
            ledger.ingest(Periods.recordOf(
                    node.name,
                    IntStream.range(0, QUARTERS).mapToObj(n -> quarter(node, n)).toArray(Period[]::new)));
        }
    }

    /** The GPU draws 60 W, of which 50 W while it is unused. */
    private static Period quarter(Node node, int number) {
        long idle = number < node.learnedAt ? 0 : node.resting;
        PodShare pod =
                Periods.pod(node.workload.split("/", 2)[0], "p", 900 * (node.active + node.resting - idle), 900 * idle);
        List<PodShare> pods = new ArrayList<>(List.of(pod));
        if (node.name.equals("builds") && number == 0) {
            IntStream.range(0, SHORT_JOBS).forEach(job -> pods.add(Periods.pod("ci", "build-" + job, 100 + job, 0)));
        }
        Period period = Periods.quarter(number + 1, START.plusSeconds(900L * number), pods.toArray(PodShare[]::new));
        var gpu = new GpuShare(900 * 60, 0, 900 * 50, false);
        return node.name.equals("gpu")
                ? Periods.withGpus(period, GpuCoverage.Complete, GpuShare.NONE, Map.of(pod.uid(), gpu))
                : period;
    }

    @BeforeEach
    void open() {
        ledger.tariffs = "{\"price\": [{\"from\": \"2020-01-01\", \"value\": 0.25}]}";
        snapshot = ledger.database.snapshot();
    }

    private ReportRequest asked(Map<String, String> parameters) throws BadRequest {
        return ReportRequest.parse(
                range.parametersWith(parameters), Terms.in(ZONE), ledger.now, ReportRequest.Idle.shared);
    }

    private Report report(Map<String, String> parameters) throws Exception {
        return new Report(snapshot, asked(parameters).withoutWatts(), ledger.settings(), ledger.now);
    }

    private Html energy() throws Exception {
        ReportRequest asked = asked(Map.of());
        var summary = new Summary(snapshot, asked.from(), asked.to(), ZONE, ledger.now);
        return Html.render(
                "energy",
                Map.of(
                        "energy",
                        EnergyView.of(
                                summary,
                                ledger.settings(),
                                ReportRequest.Idle.shared,
                                range.addTo(new Query(Map.of())))));
    }

    private Html node(String name) throws Exception {
        return Html.render(
                "history", Map.of("history", HistoryView.of(report(Map.of("by", "node", "node", name)), name)));
    }

    private Html workloads(Map<String, String> parameters) throws Exception {
        Query query = WorkloadList.withDefaults(new Query(parameters));
        Report report = report(
                query.only("namespace", "label", "by", "idle", "overhead").values());
        var total = new Report(
                snapshot, report.request().asTotal(report.terms(), ledger.now), ledger.settings(), ledger.now);
        return Html.render("workload-list", Map.of("list", WorkloadList.of(report, total, chartOf(report), query)));
    }

    private BarChart chartOf(Report report) throws BadRequest {
        ReportRequest series = report.request().asSeries(report.terms(), ledger.now);
        return BarChart.ofEnergy(new Report(snapshot, series, ledger.settings(), ledger.now), false);
    }

    private Html waste(Optional<String> model) throws Exception {
        return Html.render(
                "waste-tables",
                Map.of("waste", WasteView.of(report(Map.of("by", "node")), range, "model", node -> model)));
    }

    @Test
    void theEnergySectionRanksByActiveEnergy() throws Exception {
        Html section = energy();

        assertThat(section.card("Energy")).isEqualTo("106.7 kWh | whole nodes");
        assertThat(section.card("Cost")).startsWith("26.68");
        assertThat(section.text("#rankings tr:contains(ocean-model)"))
                .contains("MPIJob in climate", "15.8 kWh", "28.8 kWh with idle");
        assertThat(section.links("#rankings section:first-child"))
                .startsWith("workloads?from=2026-01-05&namespace=climate&through=2026-01-07");
        assertThat(section.text("#rankings")).contains(MARKUP);
        assertThat(section.texts("#power rect")).hasSize(QUARTERS).endsWith("7 Jan 23:45: 1,482 W from 5 nodes");
        assertThat(section.all("#power rect").first().hasClass("arriving")).isFalse();
        assertThat(section.all("#power rect").last().hasClass("arriving")).isTrue();
        assertThat(section.text("body > .footnote"))
                .isEqualTo("5 Jan 2026 00:00 to 8 Jan 2026 00:00, as read on 8 Jan 00:00:00, Asia/Kolkata");
    }

    @Test
    void aNodesHistoryHasItsEnergyAndCost() throws Exception {
        Html section = node("hot");

        assertThat(section.card("Energy")).isEqualTo("25.2 kWh | 14.4 kWh active, 10.8 kWh idle");
        assertThat(section.card("Cost")).startsWith("6.30");
        assertThat(section.texts("#power rect")).hasSize(QUARTERS).allMatch(bar -> bar.endsWith("350 W from 1 node"));
    }

    @Test
    void aGroupsHistoryHasItsHeadroomAndZoomsToTheMinuteOfAPeak() throws Exception {
        var group = new GroupKey("racks", "a");
        Instant start = ledger.now.truncatedTo(ChronoUnit.HOURS).minus(Duration.ofDays(2));
        Instant peak = start.plusSeconds(60 * 123);
        ledger.addMinutes(group, start, 600, 700, minute -> minute == 123 ? 890 : 400);
        ledger.addIncident(
                "racks",
                IncidentBuilder.builder()
                        .group("a")
                        .state(PowerBudgetStatus.State.Over)
                        .startTime(peak.toString())
                        .peakTime(peak.toString())
                        .endTime(peak.plusSeconds(50).toString())
                        .peakWatts(900)
                        .limitWatts(700)
                        .topPods(List.of(
                                new PowerBudgetStatus.TopPod("lab", Html.MARKUP, 500, false, "n1", "Job/train")))
                        .build());
        Query query = new Query(Map.of("budget", "racks", "name", "a"));

        Html week = groupHistory(query);
        assertThat(week.card("Median")).isEqualTo("400 W | 300 W left of the limit of 700 W");
        assertThat(week.card("Highest")).isEqualTo("900 W | 200 W over the limit of 700 W");
        assertThat(week.texts("#power rect")).hasSize(600 / 5);
        assertThat(week.all("rect:contains(mean 498 W, highest 900 W)").attr("data-href"))
                .contains("around=" + peak.toString().replace(":", "%3A"));
        assertThat(week.text("#past-incidents tbody"))
                .contains("for 50 s", "900 W of 700 W", "lab/" + Html.MARKUP + " 500 W of Job/train, on n1");
        assertThat(week.text(".caveats")).contains("there is no figure");

        Html zoomed = groupHistory(query.with("around", peak.toString()));
        assertThat(zoomed.texts("#power rect"))
                .hasSize(120)
                .element(60)
                .asString()
                .endsWith("mean 890 W, highest 900 W, limit 700 W");
        assertThatThrownBy(() -> groupHistory(query.with("around", "+1000000000-01-01T00:00:00Z")))
                .isInstanceOf(BadRequest.class);
    }

    private Html groupHistory(Query query) throws BadRequest {
        var request = HistoryRequest.parse(
                GroupHistoryView.parameters(
                        query, PickedRange.orLastWeek(query, LocalDate.ofInstant(ledger.now, ZONE))),
                ZONE,
                ledger.now);
        try (LedgerSnapshot latest = ledger.database.snapshot()) {
            return Html.render(
                    "group-history",
                    Map.of(
                            "found",
                            GroupHistory.read(latest, request, ZONE, ledger.now)
                                    .map(history -> GroupHistoryView.of(history, query))));
        }
    }

    @Test
    void workloadsComeLargestFirstInPages() throws Exception {
        Html first = workloads(Map.of());

        assertThat(first.texts("#workloads th a")).hasSize(49).startsWith("ocean-model", "regrid", "segmenter", MARKUP);
        assertThat(first.text("tr:contains(segmenter) [data-label=GPUs]")).isEqualTo("4.32 kWh");
        assertThat(first.links(".pager")).containsExactly("workloads?by=workload&page=2");
        assertThat(workloads(Map.of("page", "2")).text(".pager")).contains("51 to " + (SHORT_JOBS + NODES.size() + 1));
    }

    @Test
    void aSearchIgnoresCaseAndSumsOnlyWhatItFinds() throws Exception {
        Html section = workloads(Map.of("q", "ALIGN"));

        assertThat(section.text(".panel > p")).isEqualTo("13.1 kWh in 1 row; 100% of node time was measured");
        assertThat(section.links("#workloads"))
                .containsExactly("workload?kind=Job&name=align-batch-7&namespace=genomics");
    }

    @Test
    void aLabelsRowHasTheCostOfItsNamespaces() throws Exception {
        assertThat(workloads(Map.of("by", "label:team")).texts("tr:contains(earth) td"))
                .startsWith("54.0 kWh")
                .endsWith("13.50");
    }

    @Test
    void aTeamsRowLeadsToTheSameFigureWithItsTotalAndItsChart() throws Exception {
        Html teams = workloads(Map.of("by", "label:team", "idle", "apart", "overhead", "shared"));
        Html team = workloads(Map.of("label", "team=earth", "idle", "apart", "overhead", "shared"));

        assertThat(teams.links("tr:contains(earth)"))
                .containsExactly("workloads?idle=apart&label=team%3Dearth&overhead=shared");
        assertThat(team.card("Energy")).startsWith(teams.text("tr:contains(earth) [data-label=energy]"));
        assertThat(team.card("Cost")).startsWith(teams.text("tr:contains(earth) [data-label=cost]"));
        assertThat(team.texts("#power rect")).hasSize(3).endsWith("7 Jan: 6.48 kWh");
    }

    @ParameterizedTest
    @ValueSource(strings = {"maps/regrid", "maps/CronJob/reg", "regrid-29461020", "maps/regrid-29461020"})
    void aSearchFindsANameWithItsNamespaceAndTheJobsOfACronJob(String text) throws Exception {
        assertThat(workloads(Map.of("q", text)).texts("#workloads th a")).containsExactly("regrid");
    }

    @Test
    void aNamespaceWithIdleApartSaysWhatIsLeftOut() throws Exception {
        Html section = workloads(Map.of("namespace", "climate", "idle", "apart"));

        assertThat(section.text("p")).contains("15.8 kWh in 1 row", "Idle energy is left out");
        assertThat(section.text("[data-label=idle]")).isEqualTo("apart");
    }

    @Test
    void aMonitorIsNotTakenForANamespace() throws Exception {
        Html section = workloads(Map.of("by", "monitor"));

        assertThat(section.texts("tbody th")).containsExactly("all");
        assertThat(section.links("#workloads")).isEmpty();
    }

    @Test
    void aJobHasItsPartsItsCostAndItsLatestRun() throws Exception {
        Report report = report(
                Map.of("by", "workload", "namespace", "genomics", "workload", "align-batch-7", "idle", "shared"));
        var view = WorkloadView.of(report, chartOf(report), JobRun.latest(snapshot, "genomics", "align-batch-7", null));
        Html section = Html.render("workload-figures", Map.of("workload", view));

        assertThat(section.card("Energy")).isEqualTo("13.1 kWh | measured: whole nodes");
        assertThat(section.card("Active")).startsWith("6.62 kWh");
        assertThat(section.card("Idle")).startsWith("6.48 kWh");
        assertThat(section.card("Cost")).startsWith("3.28");
        assertThat(section.card("Latest run")).startsWith("13.1 kWh");
    }

    @Test
    void wasteIsFoundThoughBaselinesWereLearnedHalfway() throws Exception {
        Html section = waste(Optional.of("r650"));

        assertThat(section.texts("h3")).hasSize(3).allMatch(title -> title.matches(".* by 1 (node|workload)"));
        assertThat(section.text("#idle-nodes tbody"))
                .startsWith("idle")
                .contains("above its present baseline")
                .endsWith("13.1 kWh 3.28");
        assertThat(section.text("#unused-gpus tbody"))
                .startsWith("segmenter")
                .contains("83.3% of its GPUs' energy, over at most 72 hours")
                .endsWith("3.60 kWh 0.90");
        assertThat(section.text("#outliers tbody"))
                .startsWith("hot")
                .contains("300 W at rest, against 180 W for r650")
                .endsWith("8.64 kWh 2.16");
    }

    @Test
    void nodesOfNoKnownModelAreNotCompared() throws Exception {
        assertThat(waste(Optional.empty()).text("#outliers"))
                .contains("nothing could be compared", "0 nodes could be compared");
    }

    @Test
    void withoutAPriceThereIsNoCost() throws Exception {
        ledger.tariffs = "{}";

        for (Html section : List.of(workloads(Map.of()), waste(Optional.empty()))) {
            assertThat(section.all("[data-label=cost]")).isEmpty();
            assertThat(section.text("body")).contains("no price is set");
        }
    }

    @Test
    void aRangeWithNoEnergySaysSoAndShowsNoZero() throws Exception {
        range = NO_ENERGY;

        for (Html section : List.of(energy(), node("hot"), waste(Optional.empty()))) {
            assertThat(section.text("body")).contains("No energy is recorded").doesNotContain("Wh");
        }
        assertThat(workloads(Map.of()).text("body")).contains("Nothing in this range matches");
    }
}
