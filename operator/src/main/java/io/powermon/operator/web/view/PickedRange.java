package io.powermon.operator.web.view;

import io.powermon.ledger.query.BadRequest;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The range picker's fields, as they were typed. Unlike a report's {@code to}, {@code through} is in the range. */
public record PickedRange(String from, String through) {
    private static final int WEEK_DAYS = 7;

    static PickedRange of(LocalDate from, LocalDate through) {
        return new PickedRange(from.toString(), through.toString());
    }

    static PickedRange weekUntil(LocalDate today) {
        return of(today.minusDays(WEEK_DAYS - 1), today);
    }

    static PickedRange monthUntil(LocalDate today) {
        return of(today.withDayOfMonth(1), today);
    }

    public static PickedRange orThisMonth(Query query, LocalDate today) {
        return monthUntil(today).overriddenBy(query);
    }

    public static PickedRange orLastWeek(Query query, LocalDate today) {
        return weekUntil(today).overriddenBy(query);
    }

    private PickedRange overriddenBy(Query query) {
        return new PickedRange(
                query.values().getOrDefault("from", from), query.values().getOrDefault("through", through));
    }

    public Query addTo(Query query) {
        return query.with("from", from).with("through", through);
    }

    /** As a report's parameters. */
    public Map<String, List<String>> parametersWith(Map<String, String> more) throws BadRequest {
        LocalDate last = date("to", through);
        if (date("from", from).isAfter(last)) {
            throw new BadRequest("to", through + " is before the first day, " + from);
        }
        Map<String, List<String>> parameters = new HashMap<>(
                Map.of("from", List.of(from), "to", List.of(last.plusDays(1).toString())));
        more.forEach((name, value) -> parameters.put(name, List.of(value)));
        return parameters;
    }

    private static LocalDate date(String parameter, String text) throws BadRequest {
        if (text.matches("(19[7-9]\\d|2\\d{3})-\\d\\d-\\d\\d")) {
            try {
                return LocalDate.parse(text);
            } catch (DateTimeException noSuchDay) {
                throw BadRequest.of(parameter, text, "a day of the calendar");
            }
        }
        throw BadRequest.of(parameter, text, "a date from 1970 to 2999, such as 2026-03-29");
    }

    /** Names the form's field in place of the report's parameter. */
    public static String explain(BadRequest bad) {
        return Map.of(
                                "from",
                                "First day",
                                "to",
                                "Last day",
                                "by",
                                "A row for each",
                                "idle",
                                "Idle energy",
                                "namespace",
                                "Namespace",
                                "overhead",
                                "Overhead",
                                "label",
                                "Label")
                        .getOrDefault(bad.parameter(), bad.parameter())
                + ": " + bad.problem();
    }
}
