package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

import io.powermon.ledger.db.schema.Interval;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the parameters of a request. An empty value counts as none. */
public final class Parameters {

    private static final Pattern MONTH = Pattern.compile("\\d{4}-\\d\\d");

    private final Map<String, List<String>> query;

    public Parameters(Map<String, List<String>> query, List<String> known, Set<String> repeatable) throws BadRequest {
        this.query = query;
        for (var parameter : query.entrySet()) {
            if (!known.contains(parameter.getKey())) {
                throw new BadRequest(parameter.getKey(), "there is no such parameter; use " + String.join(", ", known));
            }
            if (parameter.getValue().size() > 1 && !repeatable.contains(parameter.getKey())) {
                throw new BadRequest(parameter.getKey(), "it is given more than once");
            }
        }
    }

    List<String> all(String name) {
        return query.getOrDefault(name, List.of()).stream()
                .filter(value -> !value.isBlank())
                .map(String::strip)
                .toList();
    }

    public Optional<String> get(String name) {
        return all(name).stream().findFirst();
    }

    Optional<Instant> time(String name, ZoneId zone) throws BadRequest {
        Optional<String> text = get(name);
        return text.isEmpty() ? Optional.empty() : Optional.of(time(name, text.get(), zone));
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

    /** Whole days up to today, or a month. */
    Optional<Interval> window(ZoneId zone, Instant now) throws BadRequest {
        String name = get("window").orElse(null);
        if (name == null) {
            return Optional.empty();
        }
        if (get("from").isPresent() || get("to").isPresent()) {
            throw new BadRequest("window", "it takes the place of from and to, so give only one or the other");
        }
        LocalDate today = LocalDate.ofInstant(now, zone);
        LocalDate first = today.withDayOfMonth(1);
        List<LocalDate> days = switch (name) {
            case "today" -> List.of(today, today.plusDays(1));
            case "yesterday" -> List.of(today.minusDays(1), today);
            case "7d" -> List.of(today.minusDays(6), today.plusDays(1));
            case "month" -> List.of(first, first.plusMonths(1));
            case "lastmonth" -> List.of(first.minusMonths(1), first);
            default -> throw BadRequest.of("window", name, "one of today, yesterday, 7d, month, lastmonth");
        };
        return Optional.of(new Interval(
                days.get(0).atStartOfDay(zone).toEpochSecond(),
                days.get(1).atStartOfDay(zone).toEpochSecond()));
    }

    static void requireOrder(Instant from, Instant to, ZoneId zone) throws BadRequest {
        if (!from.isBefore(to)) {
            throw new BadRequest(
                    "from",
                    "it must be before to (" + to.atZone(zone).toOffsetDateTime()
                            + "), which the range does not include");
        }
    }

    /** {@code any} is one of the choices. */
    public <E extends Enum<E>> @Nullable E choiceOrNull(String parameter, E any) throws BadRequest {
        return get(parameter).isEmpty() ? null : choice(parameter, any);
    }

    <E extends Enum<E>> E choice(String parameter, E otherwise) throws BadRequest {
        return choice(
                parameter, otherwise, List.of(otherwise.getDeclaringClass().getEnumConstants()));
    }

    <E extends Enum<E>> E choice(String parameter, E otherwise, List<E> choices) throws BadRequest {
        String text = get(parameter).orElse(otherwise.name());
        return choices.stream()
                .filter(choice -> choice.name().equals(text))
                .findFirst()
                .orElseThrow(() -> BadRequest.of(
                        parameter,
                        text,
                        "one of " + choices.stream().map(Enum::name).collect(joining(", "))));
    }
}
