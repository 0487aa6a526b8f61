package io.powermon.operator.web.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.ledger.query.BadRequest;
import io.vertx.ext.web.RoutingContext;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The range picker's fields, as they were typed. Unlike a report's {@code to}, {@code through} is in the range. */
public record PickedRange(String from, String through) {
    public record Preset(String label, PickedRange range) {}

    public static PickedRange of(RoutingContext request, LocalDate today) {
        BiFunction<String, LocalDate, String> field = (name, otherwise) -> request.queryParam(name).stream()
                .filter(value -> !value.isBlank())
                .findFirst()
                .orElse(otherwise.toString());
        return new PickedRange(field.apply("from", today.withDayOfMonth(1)), field.apply("through", today));
    }

    public static List<Preset> presets(LocalDate today) {
        YearMonth last = YearMonth.from(today).minusMonths(1);
        return List.of(
                preset("Today", today, today),
                preset("7 days", today.minusDays(6), today),
                preset("This month", today.withDayOfMonth(1), today),
                preset("Last month", last.atDay(1), last.atEndOfMonth()));
    }

    private static Preset preset(String label, LocalDate from, LocalDate through) {
        return new Preset(label, new PickedRange(from.toString(), through.toString()));
    }

    public String query() {
        return "from=" + URLEncoder.encode(from, UTF_8) + "&through=" + URLEncoder.encode(through, UTF_8);
    }

    /** As a report's parameters. */
    public Map<String, List<String>> parameters() throws BadRequest {
        LocalDate last = date("through", through);
        if (date("from", from).isAfter(last)) {
            throw new BadRequest("from", "it is after the last day");
        }
        return Map.of("from", List.of(from), "to", List.of(last.plusDays(1).toString()));
    }

    private static LocalDate date(String field, String text) throws BadRequest {
        try {
            return LocalDate.parse(text.length() == "2026-03-29".length() ? text : "");
        } catch (DateTimeException e) {
            throw BadRequest.of(field, text, "a date such as 2026-03-29");
        }
    }
}
