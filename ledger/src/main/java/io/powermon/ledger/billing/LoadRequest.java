package io.powermon.ledger.billing;

import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.Parameters;
import io.powermon.ledger.tariff.csv.FileOptions;
import io.powermon.ledger.tariff.csv.PriceUnit;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of {@code powermon-ledger load}, as the parameters of a request. */
public record LoadRequest(FileOptions options, boolean replace) {
    public static final List<String> PARAMETERS = List.of("unit", "column", "dates", "decimal", "zone", "replace");

    public static LoadRequest parse(Map<String, List<String>> query) throws BadRequest {
        var given = new Parameters(query, PARAMETERS, Set.of());
        String replace = given.get("replace").orElse("false");
        if (!replace.matches("true|false")) {
            throw BadRequest.of("replace", replace, "true or false");
        }
        return new LoadRequest(
                new FileOptions(
                        given.choiceOrNull("unit", PriceUnit.kWh),
                        given.get("column").orElse(null),
                        given.choiceOrNull("dates", FileOptions.DateOrder.dmy),
                        given.choiceOrNull("decimal", FileOptions.DecimalMark.point),
                        zoneOf(given.get("zone").orElse(null))),
                replace.equals("true"));
    }

    private static @Nullable ZoneId zoneOf(@Nullable String text) throws BadRequest {
        try {
            // A plus sign that was not escaped in the URL is lost.
            return text == null ? null : ZoneId.of(text.replaceFirst("^(?=\\d)", "+"));
        } catch (DateTimeException e) {
            throw BadRequest.of("zone", String.valueOf(text), "a zone such as Europe/Berlin or -05:00");
        }
    }

    /** Words a message of the command for a request. */
    public static String reworded(String message) {
        return message.replace("--replace", "replace=true")
                .replaceAll("--(unit|dates|decimal) (?=kWh|MWh|cents|dmy|mdy|point|comma)", "$1=")
                .replaceAll("--(unit|zone|column)", "$1=");
    }
}
