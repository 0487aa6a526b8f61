package io.powermon.ledger.export;

import static io.powermon.ledger.testing.Periods.pod;
import static io.powermon.ledger.testing.Periods.quarter;
import static io.powermon.ledger.testing.Periods.recordOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.ledger.db.LedgerSnapshot;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.Terms;
import io.powermon.ledger.testing.LedgerFixture;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reports as CSV and JSON. */
public class ReportWriterTest extends LedgerFixture {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void aReportHasItsColumnsAndIdleStandsApartOrIsShared() throws Exception {
        openInMarch();
        ledger.members(MARCH_NOON, "n1");
        ledger.ingest(recordOf("n1", quarter(1, MARCH_NOON, pod("lab", "a", 7_200_000, 3_599_980))));

        String range =
                ",2026-03-10T13:00:00+01:00,2026-04-01T00:00:00+02:00,0.000000000,false,false,,false,2026-03-10T13:15:00+01:00,0.000000000";
        assertThat(ledger.text("format=csv&pue=1.5&price=0.2&co2=400").lines())
                .containsExactly(
                        "namespace,kwh,active_kwh,idle_kwh,joules,scope,coverage,gpu_nodes,facility_kwh,cost,co2_kg,from,to,gpu_kwh,gpu_estimated,gpu_partial,note,no_baseline,delivered_until,late_kwh",
                        "(idle),1.000000000,0.000000000,1.000000000,3600000,Node,0.2500,false,1.500000000,0.300000000,0.600000000"
                                + range,
                        "(system),0.000002778,0.000002778,0.000000000,10,Node,0.2500,false,0.000004167,0.000000833,0.000001667"
                                + range,
                        "lab,2.000000000,2.000000000,0.000000000,7200000,Node,0.2500,false,3.000000000,0.600000000,1.200000000"
                                + range);
        assertThat(JSON.readTree(ledger.text("by=workload&idle=shared")).get("rows"))
                .hasSize(2)
                .contains(JSON.readTree("""
                {"namespace": "lab", "kind": "Pod", "workload": "a", "kwh": 2.999994444, "active_kwh": 2.0, "idle_kwh": 0.999994444,
                 "joules": 10799980, "scope": "Node", "coverage": 0.25, "gpu_nodes": false,
                 "gpu_kwh": 0.0, "gpu_estimated": false, "gpu_partial": false, "no_baseline": false,
                 "note": null, "delivered_until": "2026-03-10T13:15:00+01:00", "late_kwh": 0.0}"""));
    }

    @Test
    void textStaysText() throws Exception {
        openInMarch();
        List<String> names = List.of(
                "=cmd|' /C calc'!A0",
                " @SUM(1)",
                "-2+3",
                "'); DROP TABLE energy; --",
                "a,\"b\"",
                "tab\tnul\0line\n",
                "日本語😀",
                "x".repeat(9000));
        for (int i = 0; i < names.size(); i++) {
            noteOwner("lab.p" + i, "o" + i, "+Kind", names.get(i));
            ledger.ingest(recordOf("n1", quarter(i + 1, MARCH_NOON, pod("lab", "p" + i, 1, 0))));
        }

        assertThat(ledger.report("by=workload").where("kind", "'+Kind").column("workload"))
                .containsExactlyInAnyOrder(
                        "'=cmd|' /C calc'!A0",
                        "' @SUM(1)",
                        "'-2+3",
                        "'); DROP TABLE energy; --",
                        "a,\"b\"",
                        "tab\uFFFDnul\uFFFDline\uFFFD",
                        "日本語😀",
                        "x".repeat(253));
        assertThat(JSON.readTree(ledger.text("by=workload")).findValuesAsText("workload"))
                .contains(names.get(0), names.get(4));
    }

    @Test
    void aLongReportIsWholeOrEndsWithItsWritersFailure() throws Exception {
        openInMarch();
        ledger.ingest(recordOf(
                "n1",
                quarter(
                        1,
                        MARCH_NOON,
                        IntStream.range(0, 9000)
                                .mapToObj(n -> pod("lab", "p" + n, 1, 0))
                                .toArray(PodShare[]::new))));
        assertThat(ledger.report("by=workload").joules()).isEqualTo(9030);
        assertThat(JSON.readTree(ledger.text("by=workload")).get("rows")).hasSize(9002);

        var request = ReportRequest.parse(Map.of("by", List.of("workload")), Terms.in(ledger.zone), ledger.now);
        assertEndsWithItsWritersFailure(request);
    }

    @Test
    void aLongCsvReportEndsWithItsWritersFailure() throws Exception {
        ledger.members(NOON, IntStream.range(0, 5000).mapToObj(n -> "n" + n).toArray(String[]::new));
        ledger.now = at(15);
        var request = ReportRequest.parse(
                Map.of("by", List.of("node"), "format", List.of("csv")), Terms.in(ledger.zone), ledger.now);
        assertEndsWithItsWritersFailure(request);
    }

    private void assertEndsWithItsWritersFailure(ReportRequest request) throws Exception {
        Writer hungUp = Writer.nullWriter();
        hungUp.close();
        try (LedgerSnapshot snapshot = ledger.database.snapshot()) {
            var writer = new ReportWriter(new Report(snapshot, request, ledger.settings(), ledger.now));
            assertThatThrownBy(() -> writer.write(hungUp)).isInstanceOf(IOException.class);
        }
    }

    @Test
    void csvQuotesOnlyCommasQuotesAndSemicolonsAndEndsLinesWithCrLf() throws Exception {
        ledger.members(NOON, "#a", " b ", "c;d", "e,f", "g\"h");
        ledger.now = at(15);

        assertThat(ledger.text("format=csv&by=node&" + TODAY))
                .isEqualTo(
                        "node,kwh,active_kwh,idle_kwh,joules,scope,coverage,gpu_nodes,from,to,gpu_kwh,gpu_estimated,gpu_partial,"
                                + "mean_watts,peak_watts,peak_from,peak_to,note,no_baseline,delivered_until,late_kwh\r\n"
                                + Stream.of(" b ", "#a", "\"c;d\"", "\"e,f\"", "\"g\"\"h\"")
                                        .map(
                                                name -> name + ",0.000000000,0.000000000,0.000000000,0,,0.0000,false,"
                                                        + "2026-12-25T12:00:00Z,2026-12-26T00:00:00Z,0.000000000,false,false,,,,,,false,2026-12-25T12:00:00Z,0.000000000\r\n")
                                        .collect(joining()));
    }
}
