package io.powermon.meter.redfish;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the server's total among the entries of {@code PowerControl}, by what each says that it covers. */
final class PowerControl {
    private static final Set<String> WHOLE_CONTEXTS = Set.of("", "Chassis", "Intake", "PowerSupply");
    private static final Pattern PART_WORD = Pattern.compile(
            "[cgd]pu|processor|socket|accelerator|fpga|hgx|pcie|memory|dimm|dram|storage|drive|disk|fan|subsystem|(psu|supply)\\d");
    private static final Pattern SERVER_WORD = Pattern.compile("system|server|node");
    private static final Pattern PLAIN_WORD =
            Pattern.compile(SERVER_WORD + "|chassis|platform|total|power|pwr|control|consumption|consumed|input|\\d");

    /** From the least likely to be the total to the most. */
    private enum Covers {
        PART,
        /** Its name has a word that is not known, which may be a model's or a part's. */
        UNKNOWN,
        /** The chassis that it is listed in. */
        CHASSIS,
        SERVER
    }

    private record Entry(Covers covers, JsonNode consumed) {
        @Nullable
        Double watts() {
            return Resource.number(consumed);
        }
    }

    private final List<Entry> entries;
    private final Covers best;

    PowerControl(Resource power) {
        entries = Resource.entries(power.json().path("PowerControl")).stream()
                .map(entry -> new Entry(covers(entry), entry.path("PowerConsumedWatts")))
                .filter(entry -> entry.covers != Covers.PART)
                // Without the property, any other entry than the server's only sets a limit.
                .filter(entry -> entry.covers == Covers.SERVER || !entry.consumed.isMissingNode())
                .toList();
        best = entries.stream()
                .map(Entry::covers)
                .max(Comparator.naturalOrder())
                .orElse(Covers.PART);
    }

    private static Covers covers(JsonNode entry) {
        String name = entry.path("Name").asText("").toLowerCase(Locale.ROOT).replaceAll("[\\W_]", "");
        if (!WHOLE_CONTEXTS.contains(entry.path("PhysicalContext").asText(""))
                || PART_WORD.matcher(name).find()) {
            return Covers.PART;
        } else if (!PLAIN_WORD.matcher(name).replaceAll("").isEmpty()) {
            return Covers.UNKNOWN;
        }
        return SERVER_WORD.matcher(name).find() ? Covers.SERVER : Covers.CHASSIS;
    }

    boolean namesServer() {
        return best == Covers.SERVER;
    }

    /** Null if the likeliest entries have no reading, or disagree. */
    @Nullable
    Double watts() {
        List<@Nullable Double> readings = entries.stream()
                .filter(entry -> entry.covers == best)
                .<@Nullable Double>map(Entry::watts)
                .distinct()
                .toList();
        Double watts = readings.size() == 1 ? readings.get(0) : null;
        return watts == null || (!namesServer() && isExceeded(watts)) ? null : watts;
    }

    /** A whole is never less than its parts. */
    private boolean isExceeded(double watts) {
        return entries.stream().map(Entry::watts).anyMatch(other -> other != null && other > watts);
    }
}
