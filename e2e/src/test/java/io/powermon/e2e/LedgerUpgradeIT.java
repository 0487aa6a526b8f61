package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecord;
import io.powermon.api.Scope;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.FakeAgents;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.testing.Periods;
import io.powermon.ledger.testing.ReleasedLedger;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged operators, while the last release's ledger is converted. LedgerIT compares the figures. */
@Tag("ledger")
@Order(4)
class LedgerUpgradeIT {
    /** It holds the conversion at its very end, when it drops the old tables, for as long as {@code paused} has a row. */
    private static final String PAUSE = """
            CREATE TABLE paused AS SELECT 1;
            CREATE FUNCTION pause() RETURNS event_trigger AS $$ BEGIN
              WHILE EXISTS (SELECT 1 FROM paused) AND current_query() LIKE '%v1_ledger%' LOOP PERFORM pg_sleep(0.2); END LOOP;
            END $$ LANGUAGE plpgsql;
            CREATE EVENT TRIGGER pause ON sql_drop EXECUTE FUNCTION pause()""";

    private static final String IS_PAUSED = "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";

    /** The ledger may be of any age by now. */
    private static final String KEEP_ALL = "-Dpowermon.ledger.retention-months=1200";

    private final Page page = new Page();

    @Test
    void monitoringGoesOnAKillLosesNothingAndTheOldOperatorRefusesTheResult() throws Exception {
        Build old = Build.lastRelease().build();
        try (var store = new Store(Store.Kind.POSTGRES);
                ControlPlane kube = store.install();
                var agents = new FakeAgents(kube)) {
            store.load(ReleasedLedger.SECOND);
            long stored = Long.parseLong(store.psql("SELECT SUM(active + idle) FROM energy WHERE series = 5"));
            store.psql(PAUSE);
            kube.applyMonitor("all", "{}");
            kube.addNode("new", Map.of());
            offer(kube, "new");

            try (Daemon killed = store.startOperator(kube, page, KEEP_ALL)) {
                eventually(() -> assertThat(store.psql(IS_PAUSED)).isEqualTo("1"));
                agents.report("new", FakeAgents.measuring(100, Scope.Node));
                eventually(() ->
                        assertThat(kube.monitor("all").nodes().wholeNode()).isOne());
                eventually(() -> assertThat(kube.condition("all", "Accounting"))
                        .contains("Starting", "is being upgraded", "% done"));
                assertThat(page.get("/api/v1/report").body()).contains("503", "is being upgraded");
            }
            store.psql("DELETE FROM paused");
            assertThat(store.psql("SELECT SUM(active + idle) FROM energy WHERE series = 5"))
                    .isEqualTo("" + stored);

            try (Daemon operator = store.startOperator(kube, page, KEEP_ALL)) {
                eventually(() -> assertThat(page.report("by=workload").joules()).isEqualTo(stored + 30));
            }

            String before = dump(store);
            kube.switchChart(old);
            try (Daemon operator = store.startOperator(kube, page, KEEP_ALL)) {
                eventually(() -> assertThat(kube.condition("all", "Accounting"))
                        .contains("LedgerFailing", "cannot migrate the ledger"));
            }
            assertThat(dump(store)).isEqualTo(before);
        }
    }

    private static void offer(ControlPlane kube, String node) {
        var record = new EnergyRecord();
        record.getMetadata().setName(node);
        record.setSpec(Periods.recordOf(
                        node,
                        Periods.quarter(1, Periods.quarterOf(Instant.now()).minusSeconds(900)))
                .content());
        kube.client.resource(record).create();
    }

    private static String dump(Store store) {
        return store.psql("SELECT md5(CAST(schema_to_xml('public', true, false, '') AS TEXT))");
    }
}
