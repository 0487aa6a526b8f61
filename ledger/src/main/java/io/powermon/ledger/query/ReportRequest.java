package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Dimension;
import io.powermon.ledger.db.schema.Months;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A report's parameters, parsed and checked. The range includes {@code from} and not {@code to}. */
public record ReportRequest(Instant from, Instant to, Dimension by, Format format, Idle idle, Factors factors) {
    private static final List<String> PARAMETERS = List.of("from", "to", "by", "format", "idle", "pue", "price", "co2");
    private static final Pattern MONTH = Pattern.compile("\\d{4}-\\d\\d");
    private static final Pattern DECIMAL = Pattern.compile("\\d{1,9}(\\.\\d{1,9})?");

    public enum Format {
        json,
        csv
    }

    public enum Idle {
        apart,
        shared
    }

    /** An empty value counts as none. */
    public static ReportRequest parse(Map<String, List<String>> query, ZoneId zone, Factors defaults, Instant now)
            throws BadRequest {
        Map<String, String> given = new HashMap<>();
        for (var parameter : query.entrySet()) {
            if (!PARAMETERS.contains(parameter.getKey())) {
                throw new BadRequest(
                        parameter.getKey(), "there is no such parameter; use " + String.join(", ", PARAMETERS));
            }
            if (parameter.getValue().size() > 1) {
                throw new BadRequest(parameter.getKey(), "it is given more than once");
            }
            parameter.getValue().stream()
                    .filter(value -> !value.isBlank())
                    .forEach(value -> given.put(parameter.getKey(), value.strip()));
        }
        Instant to = given.containsKey("to") ? time("to", given.get("to"), zone) : monthStart(now, 1, zone);
        Instant from = given.containsKey("from")
                ? time("from", given.get("from"), zone)
                : monthStart(to.minusSeconds(1), 0, zone);
        if (!from.isBefore(to)) {
            throw new BadRequest(
                    "from",
                    "it must be before to (" + to.atZone(zone).toOffsetDateTime()
                            + "), which the range does not include");
        }
        BigDecimal pue = decimal("pue", given, defaults.pue());
        if (pue != null && (pue.compareTo(BigDecimal.ONE) < 0 || pue.compareTo(BigDecimal.TEN) > 0)) {
            throw BadRequest.of("pue", pue.toPlainString(), "from 1 to 10");
        }
        return new ReportRequest(
                from,
                to,
                choice("by", given, Dimension.namespace),
                choice("format", given, Format.json),
                choice("idle", given, Idle.apart),
                new Factors(
                        pue,
                        decimal("price", given, defaults.pricePerKwh()),
                        decimal("co2", given, defaults.co2GramsPerKwh())));
    }

    private static Instant monthStart(Instant time, int monthsLater, ZoneId zone) {
        return Months.startOf(YearMonth.from(time.atZone(zone)).plusMonths(monthsLater), zone);
    }

    private static Instant time(String parameter, String text, ZoneId zone) throws BadRequest {
        String expected =
                "a month, date or time from 1970 to 9999, such as 2026-03, 2026-03-29 or 2026-03-29T14:00:00+02:00";
        try {
            Instant time;
            if (text.contains("T")) {
                // A plus sign that was not escaped in the URL arrives as a space.
                var parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                        text.replace(' ', '+'), ZonedDateTime::from, LocalDateTime::from);
                time = (parsed instanceof LocalDateTime local ? local.atZone(zone) : (ZonedDateTime) parsed)
                        .toInstant();
            } else {
                time = LocalDate.parse(MONTH.matcher(text).matches() ? text + "-01" : text)
                        .atStartOfDay(zone)
                        .toInstant();
            }
            int year = time.atZone(zone).getYear();
            if (year < 1970 || year > 9999) {
                throw BadRequest.of(parameter, text, expected);
            }
            return time;
        } catch (DateTimeException e) {
            throw BadRequest.of(parameter, text, expected);
        }
    }

    private static <E extends Enum<E>> E choice(String parameter, Map<String, String> given, E otherwise)
            throws BadRequest {
        String text = given.getOrDefault(parameter, otherwise.name());
        List<E> choices = List.of(otherwise.getDeclaringClass().getEnumConstants());
        return choices.stream()
                .filter(choice -> choice.name().equals(text))
                .findFirst()
                .orElseThrow(() -> BadRequest.of(
                        parameter,
                        text,
                        "one of " + choices.stream().map(Enum::name).collect(joining(", "))));
    }

    private static @Nullable BigDecimal decimal(
            String parameter, Map<String, String> given, @Nullable BigDecimal otherwise) throws BadRequest {
        String text = given.get(parameter);
        if (text != null && !DECIMAL.matcher(text).matches()) {
            throw BadRequest.of(parameter, text, "a number such as 1.25");
        }
        return text == null ? otherwise : new BigDecimal(text);
    }
}
