package io.powermon.e2e;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.e2e.rig.Build;
import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Daemon;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.testing.Periods;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A ledger that each release's operator wrote, on each database, through an upgrade. */
@Tag("ledger")
@Order(4)
class LedgerUpgradeIT {
    private static final long JOULES_PER_NODE = 2 * 8003;

    private final Page page = new Page();
    private final Instant anHourAgo = Periods.quarterOf(Instant.now()).minus(Duration.ofHours(1));

    /** A midnight, so that a report's start does not move when an operator expires the quarter hours. */
    private final Instant weeksAgo = anHourAgo.minus(Duration.ofDays(20)).truncatedTo(ChronoUnit.DAYS);

    static Stream<Arguments> releasesAndDatabases() {
        return Build.releases().stream()
                .flatMap(release -> Stream.of(Store.Kind.values()).map(kind -> Arguments.of(release, kind)));
    }

    @ParameterizedTest
    @MethodSource("releasesAndDatabases")
    void everyReportKeepsItsFigures(Build.Release release, Store.Kind kind) throws Exception {
        try (var store = new Store(kind);
                ControlPlane kube = store.install(release.build())) {
            List<Map<String, String>> before;
            try (Daemon operator = store.startOperator(kube, page)) {
                deliver(kube, "first", JOULES_PER_NODE);
                before = releasedReports();
            }
            kube.applyCrds(Build.CURRENT);
            kube.switchChart(Build.CURRENT);
            try (Daemon operator = store.startOperator(kube, page)) {
                assertNewReportsHave(JOULES_PER_NODE);
                assertSameAs(before);
                deliver(kube, "second", 2 * JOULES_PER_NODE);
                assertNewReportsHave(2 * JOULES_PER_NODE);
            }
        }
    }

    private void deliver(ControlPlane kube, String node, long expectedTotal) {
        PodShare[] pods = {Periods.pod("lab", "a", 7000, 900), Periods.pod("ops", "b", 70, 3)};
        kube.applyRecordInFormat1(
                node,
                Periods.recordOf(node, Periods.quarter(1, weeksAgo, pods), Periods.quarter(2, anHourAgo, pods))
                        .content());
        eventually(() -> assertThat(page.report("by=node").joules()).isEqualTo(expectedTotal));
        kube.kubectl("delete energyrecord " + node);
    }

    private List<Map<String, String>> releasedReports() {
        List<Map<String, String>> rows = new ArrayList<>();
        for (String by : List.of("namespace", "workload", "node", "monitor")) {
            for (String idle : List.of("apart", "shared")) {
                rows.addAll(page.reportFrom(weeksAgo, "by=%s&idle=%s&pue=1.4&price=0.3&co2=400".formatted(by, idle))
                        .rows());
            }
        }
        return rows;
    }

    /** Columns may have been added. */
    private void assertSameAs(List<Map<String, String>> before) {
        assertThat(releasedReports())
                .zipSatisfy(before, (row, old) -> assertThat(row).containsAllEntriesOf(old));
    }

    private void assertNewReportsHave(long joules) {
        eventually(() -> {
            for (String query : List.of("by=namespace&step=hour", "by=node&step=hour", "by=workload&idle=reserved")) {
                assertThat(page.report(query).joules()).as(query).isEqualTo(joules);
            }
        });
    }
}
