package io.powermon.ledger.query;

import static java.util.stream.Collectors.joining;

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

/** Reads the parameters of a request. An empty value counts as none. */
final class Parameters {

    private static final Pattern MONTH = Pattern.compile("\\d{4}-\\d\\d");

    private final Map<String, List<String>> query;

    Parameters(Map<String, List<String>> query, List<String> known, Set<String> repeatable) throws BadRequest {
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

    Optional<String> get(String name) {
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

    static void requireOrder(Instant from, Instant to, ZoneId zone) throws BadRequest {
        if (!from.isBefore(to)) {
            throw new BadRequest(
                    "from",
                    "it must be before to (" + to.atZone(zone).toOffsetDateTime()
                            + "), which the range does not include");
        }
    }

    <E extends Enum<E>> E choice(String parameter, E otherwise) throws BadRequest {
        String text = get(parameter).orElse(otherwise.name());
        List<E> choices = List.of(otherwise.getDeclaringClass().getEnumConstants());
        return choices.stream()
                .filter(choice -> choice.name().equals(text))
                .findFirst()
                .orElseThrow(() -> BadRequest.of(
                        parameter,
                        text,
                        "one of " + choices.stream().map(Enum::name).collect(joining(", "))));
    }
}
