package io.powermon.operator.accounting;

import static io.powermon.operator.controller.budget.model.Hall.pulsing;
import static io.powermon.operator.controller.budget.model.Hall.steady;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.api.PowerBudgetStatus.TopPod;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.db.schema.StoredIncident;
import io.powermon.ledger.ingest.Owners;
import io.powermon.ledger.ingest.Ownership;
import io.powermon.ledger.ingest.Spans;
import io.powermon.ledger.query.GroupHistory;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.testing.Seen;
import io.powermon.operator.config.TestConfig;
import io.powermon.operator.controller.budget.model.Hall;
import io.powermon.operator.scheduling.FakeClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the servers' watts, through the real evaluator, into a real ledger. */
class BudgetHistoryTest {
    @TempDir
    Path root;

    private final FakeClock clock = new FakeClock();
    private final Hall hall = new Hall();
    private final Hall.Server server = hall.addServer("a", steady(300));
    private Ledger ledger;
    private BudgetHistory history;

    @BeforeEach
    void start() {
        ledger = new Ledger(TestConfig.withLedgerIn(root.resolve("ledger")), clock);
        history = new BudgetHistory(ledger);
        hall.putBudget("racks", "perLabel: rack, limitWatts: 700, overheadWatts: 50");
        run(1);
    }

    private void run(int seconds) {
        for (int i = 0; i < seconds; i++) {
            hall.run(1);
            history.record(hall.evaluations.values(), clock.nanoTime());
            clock.advanceSeconds(1);
        }
    }

    private GroupHistory stored() throws Exception {
        Files.createDirectories(root.resolve("ledger"));
        history.flush();
        try (LedgerSnapshot snapshot = ledger.snapshot()) {
            var request = HistoryRequest.parse(
                    Map.of("budget", List.of("racks"), "group", List.of("a")), ledger.zone(), ledger.now());
            return GroupHistory.read(snapshot, request, ledger.zone(), ledger.now())
                    .orElseThrow();
        }
    }

    private List<String> minutes() throws Exception {
        return stored().rows().stream()
                .map(row -> "%d s, mean %d, highest %d of %d%s"
                        .formatted(
                                row.measuredSeconds(),
                                row.meanWatts(),
                                row.highestWatts(),
                                row.limitWatts(),
                                row.isLowerBound() ? ", or more" : ""))
                .toList();
    }

    @Test
    void eachMinuteHasTheWattsAndTheLimitThatWereJudgedAndWaitsForTheDatabase() throws Exception {
        run(90);
        server.watts = steady(900);
        run(15);
        server.watts = steady(300);
        run(30);
        hall.putBudget("racks", "perLabel: rack, limitWatts: 800, overheadWatts: 50");
        run(45);
        assertThatThrownBy(history::flush).isInstanceOf(JdbiException.class);
        run(1);

        assertThat(minutes())
                .containsExactly(
                        "60 s, mean 350, highest 350 of 700",
                        "60 s, mean 500, highest 950 of 700",
                        "60 s, mean 350, highest 350 of 800");
        assertThat(stored().incidents())
                .singleElement()
                .extracting(StoredIncident::incident)
                .matches(incident -> incident.peakWatts() == 950 && incident.endTime() != null);
    }

    @Test
    void aLostReadingIsALowerBoundOrAGapAndSoIsAPauseOfTheOperator() throws Exception {
        server.reports = false;
        run(60);
        hall.putBudget("racks", "perLabel: rack, limitWatts: 700");
        run(60);
        server.reports = true;
        clock.advanceSeconds(30);
        run(30);

        assertThat(minutes())
                .containsExactly("60 s, mean 50, highest 350 of 700, or more", "29 s, mean 300, highest 300 of 700");
        assertThat(stored().notes()).anyMatch(note -> note.startsWith("for 91 s there is no figure"));
    }

    @Test
    void pulsesThatEveryReportMissesAreInTheMean() throws Exception {
        hall.reportSeconds = 10;
        server.watts = pulsing(600, 1400, 5);
        run(180);

        assertThat(minutes()).last().isEqualTo("60 s, mean 1050, highest 1050 of 700");
    }

    @Test
    void theIncidentOfADeletedBudgetDoesNotGoOnForEver() throws Exception {
        server.watts = steady(900);
        run(400);
        assertThat(stored().incidents().get(0).goesOnAt(ledger.now())).isTrue();

        hall.budgets.clear();
        run(200);
        assertThat(stored().incidents().get(0).goesOnAt(ledger.now())).isFalse();
    }

    @Test
    void aPodsWorkloadIsKnownAfterTheNextLedgerPass() throws Exception {
        Files.createDirectories(root.resolve("ledger"));
        var workloads = new PodWorkloads(ledger, clock);
        var pod = new TopPod("lab", "web-1", 100, false, "n1", null);
        assertThat(workloads.of(pod)).isNull();
        workloads.lookUp();

        ledger.change(sql -> {
            Spans.note(sql, List.of(Seen.pod("p", "n1", Map.of(), 1, 1, ledger.now())));
            Owners.note(
                    sql,
                    List.of(
                            new Ownership("p", "lab", "web-1", new Ownership.Controller("r", "ReplicaSet", "web-abc")),
                            new Ownership("r", "lab", "web-abc", new Ownership.Controller("d", "Deployment", "web"))),
                    ledger.now());
        });
        clock.advanceSeconds(6);
        assertThat(workloads.of(pod)).isNull();
        assertThat(workloads.of(pod.withNamespace("other"))).isNull();
        workloads.lookUp();

        assertThat(workloads.of(pod)).isEqualTo("Deployment/web");
        assertThat(workloads.of(pod.withNamespace("other"))).isNull();
    }
}
