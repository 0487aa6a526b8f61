package io.powermon.e2e.bench;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.rig.ControlPlane;
import io.powermon.e2e.rig.Page;
import io.powermon.e2e.rig.Store;
import io.powermon.ledger.db.schema.GroupKey;
import io.powermon.ledger.testing.LedgerRig;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** 35 days of 125 racks, stored minute by minute as the operator does, and read through the packaged operator. */
@Tag("bench")
class HistoryBench {
    private static final int GROUPS = 125;
    private static final int DAYS = 35;

    @ParameterizedTest
    @EnumSource(Store.Kind.class)
    void aMonthOfOneGroup(Store.Kind kind) throws Exception {
        try (var store = new Store(kind);
                ControlPlane kube = store.install()) {
            Instant start = Instant.now().truncatedTo(ChronoUnit.DAYS).minus(DAYS, ChronoUnit.DAYS);
            fill(store, start);
            Figures.record(kind + ": 35 days of 125 groups", "%d MB", store.megabytes());

            var page = new Page();
            store.startOperator(kube, page);
            LocalDate from = LocalDate.ofInstant(start, ZoneOffset.UTC).plusDays(2);
            String api = "/api/v1/history?budget=racks&from=%s&to=%s".formatted(from, from.plusDays(31));
            eventually(() -> assertThat(page.get("/api/v1/history?budget=racks&group=r0&step=all")
                            .statusCode())
                    .isEqualTo(200));
            Map<String, String> paths = new TreeMap<>(Map.of(
                    "by the hour", api + "&group=",
                    "by the minute, as CSV", api + "&step=minute&format=csv&group=",
                    "on the page",
                            "/sections/group?budget=racks&from=%s&through=%s&name="
                                    .formatted(from, from.plusDays(30))));
            int group = 0;
            for (var path : paths.entrySet()) {
                List<Double> seconds = new ArrayList<>();
                for (int request = 0; request < 9; request++) {
                    long began = System.nanoTime();
                    assertThat(page.get(path.getValue() + "r" + ++group).body()).hasSizeGreaterThan(50_000);
                    seconds.add(Figures.secondsSince(began));
                }
                Figures.record(
                        kind + ": a month of one group, " + path.getKey(),
                        "%.2f s, and %.2f s at most",
                        Figures.median(seconds),
                        Collections.max(seconds));
            }
        }
    }

    private static void fill(Store store, Instant start) {
        try (var ledger = new LedgerRig(store.open(), ZoneOffset.UTC, Instant.now())) {
            var random = new Random(1);
            for (int group = 0; group < GROUPS; group++) {
                ledger.addMinutes(
                        new GroupKey("racks", "r" + group),
                        start,
                        1440,
                        17_500,
                        minute -> random.nextInt(8000, 17_000));
            }
            for (int day = 1; day < DAYS; day++) {
                long later = day * 86_400L;
                ledger.change(sql -> sql.execute("""
                        INSERT INTO group_power
                        SELECT starts + ?, mean_watts, highest_watts, budget_group, limit_watts, seconds, measured_seconds, lower_bound_seconds
                        FROM group_power WHERE budget_group IN (SELECT id FROM budget_groups) AND seconds = 60 AND starts < ? ORDER BY starts, budget_group""", later, start.getEpochSecond() + 86_400));
            }
        }
        if (store.kind == Store.Kind.POSTGRES) {
            store.psql("VACUUM ANALYZE"); // as autovacuum would have
        }
    }
}
