package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.powermon.e2e.rig.ChurningNode;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.testing.LedgerFixture;
import io.powermon.ledger.testing.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From the agent's attribution to a report. It needs both modules, so it is in neither. */
public class MeteredEnergyTest extends LedgerFixture {
    /** The agent's own attribution, on nodes whose pods come and go, with repeats, late records and a change of zone. */
    @ParameterizedTest
    @CsvSource({
        "1, Europe/Berlin, 2026-03-24, Europe/Berlin", "2, Europe/Berlin, 2026-10-20, Europe/Berlin",
        "3, America/Santiago, 2026-04-01, America/Santiago", "4, Australia/Lord_Howe, 2026-09-29, Australia/Lord_Howe",
        "5, America/Havana, 2026-10-28, Asia/Kathmandu"
    })
    void rowsEqualTheMeteredEnergyToTheJoule(long seed, ZoneId zone, LocalDate first, ZoneId laterZone)
            throws Exception {
        openInMarch();
        var random = new Random(seed);
        ledger.zone = zone;
        ledger.now = first.atStartOfDay(zone).toInstant();
        List<ChurningNode> nodes = Stream.of("n1", "n2", "n3")
                .map(name -> new ChurningNode(name, ledger.now, random))
                .toList();
        int days = 12;
        for (int half = 0; half < 2 * days; half++) {
            ledger.now = ledger.now.plus(Duration.ofHours(12));
            ledger.zone = half < 15 ? zone : laterZone;
            for (ChurningNode node : nodes) {
                node.runUntil(ledger.now);
                // The last node is cut off for longer than quarter hours are kept.
                if (half == 2 * days - 1 || (random.nextBoolean() && !node.name.equals("n3"))) {
                    ledger.ingest(node.delivery());
                }
            }
            ledger.expire();
        }

        long metered = nodes.stream().mapToLong(ChurningNode::meteredJoules).sum();
        for (String by : LedgerFixture.DIMENSIONS) {
            for (String idle : List.of("apart", "shared")) {
                Table report = ledger.report(ALL_TIME + "&by=" + by + "&idle=" + idle);
                assertThat(report.joules()).as("by %s, idle %s", by, idle).isEqualTo(metered);
                assertThat(report.sum("kwh")).isCloseTo(metered / 3.6e6, within(1e-6));
            }
        }
        long dayByDay = 0;
        for (LocalDate day = first.minusDays(1); day.isBefore(first.plusDays(days + 2)); day = day.plusDays(1)) {
            Table report;
            try {
                report = ledger.report("by=workload&from=" + day + "&to=" + day.plusDays(1));
            } catch (BadRequest noMidnightOfItsOwn) {
                assertThat(zone).isNotEqualTo(laterZone);
                continue;
            }
            if (!report.rows().isEmpty()) {
                Instant from =
                        OffsetDateTime.parse(report.column("from").get(0)).toInstant();
                Instant to = OffsetDateTime.parse(report.column("to").get(0)).toInstant();
                assertThat(report.joules())
                        .as("%s", day)
                        .isEqualTo(nodes.stream()
                                .mapToLong(node -> node.joulesBetween(from, to))
                                .sum());
                assertThat(!zone.equals(laterZone)
                                || from.equals(day.atStartOfDay(zone).toInstant()))
                        .isTrue();
            }
            dayByDay += report.joules();
        }
        assertThat(dayByDay).isEqualTo(metered);
    }
}
