package io.powermon.operator.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.ledger.query.Terms;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportRoutesTest {
    @ParameterizedTest
    @CsvSource({
        "2026-11, 2026-12, label:a/b, , energy-by-label-a-b-2026-11-01-through-2026-11-30.csv",
        "2026-11, 2026-11-08, workload, optics, energy-by-workload-optics-2026-11-01-through-2026-11-07.csv",
        "2026-11, 2026-11-01T09:30, node, , energy-by-node-2026-11-01T0000-to-2026-11-01T0930.csv"
    })
    void aFilesNameHasItsWholeRange(String from, String to, String by, String namespace, String name)
            throws BadRequest {
        ZoneId zone = ZoneId.of("Asia/Kolkata");
        var query = Map.of(
                "from",
                List.of(from),
                "to",
                List.of(to),
                "by",
                List.of(by),
                "namespace",
                List.of(Objects.toString(namespace, "")));

        assertThat(ReportRoutes.fileName(ReportRequest.parse(query, Terms.in(zone), Instant.EPOCH), zone))
                .isEqualTo(name);
    }
}
