package io.powermon.operator.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.ledger.query.HistoryRequest;
import io.powermon.ledger.query.ReportRequest;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.config.TestConfig;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the OpenAPI document against the routes and the parser. AccessIT holds it against real replies. */
class OpenApiTest {
    private final JsonNode document = new ObjectMapper().readTree(getClass().getResource("/page/openapi.json"));

    OpenApiTest() throws IOException {}

    @Test
    void itHasEveryRouteOfTheApiAndNoOther() {
        OperatorConfig config = TestConfig.withoutLedger();
        var routes = new Routes(
                null,
                new PageRoutes(null, null),
                new LedgerSections(null, null, null, config),
                new ReportRoutes(null, null),
                new PodRoutes(null),
                new BillingRoutes(null, null));

        assertThat(document.get("paths").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(routes.all().stream()
                        .map(Route::path)
                        .filter(path -> path.startsWith("/api/"))
                        .map(path -> path.replaceFirst("(?<=tariffs/).*", "{factor}"))
                        .distinct()
                        .toList());
    }

    @Test
    void itHasEveryParameterOfAReportWithItsChoices() {
        Map<String, List<String>> choices = new HashMap<>();
        for (JsonNode parameter : document.get("paths").get("/api/v1/report").at("/get/parameters")) {
            choices.put(
                    parameter.get("name").asText(),
                    parameter
                            .at("/schema/enum")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList());
        }

        assertThat(choices)
                .containsOnlyKeys(ReportRequest.PARAMETERS)
                .containsEntry("format", names(ReportRequest.Format.values()))
                .containsEntry("idle", names(ReportRequest.Idle.values()))
                .containsEntry("step", names(ReportRequest.Step.values()));
    }

    private static List<String> names(Enum<?>[] values) {
        return Stream.of(values).map(Enum::name).toList();
    }

    @Test
    void itHasEveryParameterOfAHistory() {
        assertThat(document.get("paths")
                        .get("/api/v1/history")
                        .at("/get/parameters")
                        .findValuesAsText("name"))
                .isEqualTo(HistoryRequest.PARAMETERS);
    }
}
