package io.powermon.ledger.query;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.powermon.ledger.tariff.Factor;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportRequestTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** It is April in Berlin already. */
    private static ReportRequest parse(String query) throws BadRequest {
        Map<String, List<String>> parameters = Stream.of(query.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .collect(groupingBy(pair -> pair[0], Collectors.mapping(pair -> pair[1], Collectors.toList())));
        return ReportRequest.parse(parameters, Terms.in(BERLIN), Instant.parse("2026-03-31T22:30:00Z"));
    }

    @ParameterizedTest
    @CsvSource({
        "from=&to=&by=&format=, 2026-03-31T22:00:00Z, 2026-04-30T22:00:00Z",
        "from=2026-03&to=2026-04, 2026-02-28T23:00:00Z, 2026-03-31T22:00:00Z",
        "to=2026-03-01, 2026-01-31T23:00:00Z, 2026-02-28T23:00:00Z",
        "from=2026-03-29T01:00&to=2026-03-29T04:00, 2026-03-29T00:00:00Z, 2026-03-29T02:00:00Z",
        "from=2026-03-02T10:00:00 05:45&to=2026-03-02T10:00:00Z, 2026-03-02T04:15:00Z, 2026-03-02T10:00:00Z"
    })
    void rangesAreReadInTheConfiguredZone(String query, Instant from, Instant to) throws BadRequest {
        assertThat(parse(query))
                .extracting(ReportRequest::from, ReportRequest::to)
                .containsExactly(from, to);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            from=2026-02-30                | from: "2026-02-30" is not a month, date or time
            to=yesterday                   | to: "yesterday" is not
            to=+999999999-12-31            | to: "+999999999-12-31" is not
            from=0001-01-01                | from: "0001-01-01" is not
            from=2026-03-02&to=2026-03-02  | from: it must be before to
            from=2027-01-01                | from: it must be before to (2026-05-01
            by=name; DROP TABLE energy     | by: "name; DROP TABLE energy" is not one of namespace, workload, node, monitor
            format=xml                     | format: "xml" is not one of json, csv
            idle=true                      | idle: "true" is not one of apart, shared
            pue=0.9                        | pue: "0.9" is not from 1 to 10
            price=1e999999999              | price: "1e999999999" is not a number
            co2=-4                         | co2: "-4" is not a number
            form=2026-03                   | form: there is no such parameter
            by=label:                      | by: "label:" is not one of
            step=week                      | step: "week" is not one of hour, day, month
            label=team                     | label: "team" is not KEY=VALUE
            label=team=a&label=team=b      | label: a key is given more than once
            namespace=lab,web              | namespace: "lab,web" is not one name
            node=gpu-*                     | node: "gpu-*" is not one name
            by=node&by=monitor             | by: it is given more than once
            """)
    void aBadParameterIsNamed(String query, String message) {
        assertThatThrownBy(() -> parse(query)).isInstanceOf(BadRequest.class).hasMessageStartingWith(message);
    }

    @Test
    void aPriceMayBeNegative() throws BadRequest {
        assertThat(parse("price=-0.25").factors()).isEqualTo(Map.of(Factor.price, new BigDecimal("-0.25")));
    }
}
